package copies

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/search"
)

// maxDistance is the most bits in which the codes of one feature are taken to differ.
const maxDistance = 16

// point is x + iy, in the pixels of a thumbnail.
type point = complex128

func pointOf(p search.Place) point { return complex(float64(p.X), float64(p.Y)) }

// transform is affine: it takes p to direct·p + mirror·p̄ + shift. Turning and scaling need only direct, a mirror image
// only mirror, and stretching both.
type transform struct{ direct, mirror, shift complex128 }

func (t transform) apply(p point) point { return t.direct*p + t.mirror*cmplx.Conj(p) + t.shift }

func (t transform) determinant() float64 { return squared(t.direct) - squared(t.mirror) }

// zoom is the factor by which lengths grow, on average.
func (t transform) zoom() float64 { return math.Sqrt(math.Abs(t.determinant())) }

func (t transform) inverse() transform {
	determinant := complex(t.determinant(), 0)
	back := transform{direct: cmplx.Conj(t.direct) / determinant, mirror: -t.mirror / determinant}
	back.shift = -back.apply(t.shift)
	return back
}

func squared(p point) float64 { return real(p)*real(p) + imag(p)*imag(p) }

// pairUp joins a feature of a to one of b, seeing the first in a mirror if asked to.
func pairUp(from, to search.Place, isMirrored bool) search.Pair {
	if isMirrored {
		from.Y, from.Angle = -from.Y, 2*math.Pi-from.Angle
	}
	return search.Pair{From: from, To: to, Weight: 1}
}

// sharedFeatures pairs each feature of a with the nearest of b, the nearest pairs first.
func sharedFeatures(a, b *Sketch, isMirrored bool) []search.Pair {
	type match struct{ from, to, distance int }
	var matches []match
	for from, c := range a.codes {
		if isMirrored {
			c = c.mirrored()
		}
		best := match{distance: maxDistance + 1}
		for to, other := range b.codes {
			if distance := c.distance(other); distance < best.distance {
				best = match{from, to, distance}
			}
		}
		if best.distance <= maxDistance {
			matches = append(matches, best)
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.distance, b.distance) })
	pairs := make([]search.Pair, len(matches))
	for i, m := range matches {
		pairs[i] = pairUp(a.places[m.from], b.places[m.to], isMirrored)
	}
	return pairs
}

// agreeing keeps the most pairs that one similarity transform explains.
func agreeing(pairs []search.Pair) []search.Pair {
	inliers, _ := search.Inliers(pairs, search.Tolerance{Pixels: 2.5, Growth: 0.15, Zoom: 1.35, Turn: 0.3, Trials: 24})
	return inliers
}

// align finds the transform from a's thumbnail to b's, if they share a feature. It starts from the pairs that agree on a
// similarity, and then weighs every pair by how well it fits.
func align(a, b *Sketch, isMirrored bool) (t transform, ok bool) {
	const rounds, slack = 5, 0.5
	pairs := sharedFeatures(a, b, isMirrored)
	if len(pairs) == 0 {
		return t, false
	}
	t = fit(agreeing(pairs), func(search.Pair) float64 { return 1 })
	for range rounds {
		t = fit(pairs, func(p search.Pair) float64 {
			closeness := 1 / (1 + squared(t.apply(pointOf(p.From))-pointOf(p.To))/slack)
			return closeness * closeness
		})
	}
	if isMirrored {
		t.direct, t.mirror = t.mirror, t.direct
	}
	return t, true
}

// fit gives the transform of least weighted squares. A feature's scale and angle make an arrow, which counts like a
// point. So one pair is enough, and it takes several to show a stretch.
func fit(pairs []search.Pair, weigh func(search.Pair) float64) transform {
	weights := batch.Map(pairs, func(p search.Pair) complex128 { return complex(weigh(p), 0) })
	var total, from, to complex128
	for i, p := range pairs {
		total += weights[i]
		from += weights[i] * pointOf(p.From)
		to += weights[i] * pointOf(p.To)
	}
	from, to = from/total, to/total
	var spread, skew, direct, mirror complex128 // the terms of the normal equations
	for i, p := range pairs {
		z, w := pointOf(p.From)-from, pointOf(p.To)-to
		arrow := arrowOf(p.From)
		spread += weights[i] * complex(squared(z)+squared(arrow), 0)
		skew += weights[i] * z * z
		direct += weights[i] * (cmplx.Conj(z)*w + cmplx.Conj(arrow)*arrowOf(p.To))
		mirror += weights[i] * z * w
	}
	determinant := spread*spread - skew*cmplx.Conj(skew)
	t := transform{direct: (spread*direct - cmplx.Conj(skew)*mirror) / determinant, mirror: (spread*mirror - skew*direct) / determinant}
	t.shift = to - t.apply(from)
	return t
}

func arrowOf(p search.Place) complex128 { return cmplx.Rect(float64(p.Scale), float64(p.Angle)) }
