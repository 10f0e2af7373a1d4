package search

import (
	"math"
	"slices"
)

// Place is where a feature lies in its picture, as in sift.Keypoint.
type Place struct{ X, Y, Scale, Angle float32 }

// Pair is two features that look alike, in two pictures.
type Pair struct {
	From, To Place
	// Weight says how alike they look.
	Weight float32
}

// Tolerance says how closely pairs must agree.
type Tolerance struct {
	// Pixels, of the second picture, is the error allowed near the pair that gives the transform.
	// Growth adds a share of the distance from it, which lets a change of viewpoint pass.
	Pixels, Growth float32
	// Zoom bounds the ratio of two pairs' changes of scale, and Turn the difference of their turns, in radians.
	Zoom, Turn float32
	// Trials is how many of the first pairs have their transform tried.
	Trials int
}

// similarity turns and scales a step (x, y) into (a·x − b·y, b·x + a·y).
type similarity struct{ a, b, zoom float32 }

func (p Pair) similarity() similarity {
	zoom := p.To.Scale / p.From.Scale
	sin, cos := math.Sincos(float64(p.To.Angle - p.From.Angle))
	return similarity{zoom * float32(cos), zoom * float32(sin), zoom}
}

// Inliers finds the heaviest set of pairs that agree on a shift, turn and scale, and gives its weight. One
// pair of places is enough to fix such a transform (Philbin and others, 2007), so nothing is drawn at random.
// The pairs come best first, and a spot of either picture counts once. A pair weighs less the worse it fits.
func Inliers(pairs []Pair, t Tolerance) (inliers []Pair, weight float32) {
	transforms := make([]similarity, len(pairs))
	for i, p := range pairs {
		transforms[i] = p.similarity()
	}
	leastCos := float32(math.Cos(float64(t.Turn)))
	var trial []Pair
	for i, anchor := range pairs[:min(len(pairs), t.Trials)] {
		by, sum := transforms[i], float32(0)
		trial = trial[:0]
		for j, p := range pairs {
			if !by.resembles(transforms[j], t.Zoom, leastCos) {
				continue
			}
			if miss := by.miss(anchor, p, t); miss <= 1 && !slices.ContainsFunc(trial, p.sharesSpot) {
				trial = append(trial, p)
				sum += p.Weight * (1 - miss)
			}
		}
		if sum > weight {
			inliers, weight = append(inliers[:0], trial...), sum
		}
		// Most pairs agree, so no other transform can do much better.
		if 2*len(inliers) > len(pairs) {
			break
		}
	}
	return inliers, weight
}

func (s similarity) resembles(other similarity, zoom, leastCos float32) bool {
	return s.a*other.a+s.b*other.b >= leastCos*s.zoom*other.zoom && s.zoom <= zoom*other.zoom && other.zoom <= zoom*s.zoom
}

// miss is the squared error with which the transform, held at the anchor, takes one end of p to the other, where 1 is all that is allowed.
func (s similarity) miss(anchor, p Pair, t Tolerance) float32 {
	x, y := p.From.X-anchor.From.X, p.From.Y-anchor.From.Y
	x, y = s.a*x-s.b*y, s.b*x+s.a*y
	errorX, errorY := anchor.To.X+x-p.To.X, anchor.To.Y+y-p.To.Y
	return (errorX*errorX + errorY*errorY) / (t.Pixels*t.Pixels + t.Growth*t.Growth*(x*x+y*y))
}

func (p Pair) sharesSpot(other Pair) bool {
	return p.From.isAt(other.From) || p.To.isAt(other.To)
}

// isAt allows for a feature that was found at two scales or angles.
func (p Place) isAt(other Place) bool {
	x, y, reach := p.X-other.X, p.Y-other.Y, min(p.Scale, other.Scale)
	return x*x+y*y <= reach*reach
}
