package pca

import (
	"math"

	"gossipdex/internal/linalg"
)

// Where one node has all the vectors, the rounds that only lead towards the axes are rough: they
// multiply bytes. The last is in float32. If bytes turn out too coarse for the data, the run starts again without them.

// roughTolerance is the least gain, as a share of the variance kept, that rough rounds can tell.
const roughTolerance = 2e-3

// suitsRoughRounds reports whether they can save time on so many vectors.
func (r Rules) suitsRoughRounds(vectors int) bool {
	const leastIterations = 4
	return r.Exact && r.Iterations >= leastIterations && r.Dim >= 2*r.Width() && vectors >= 2*r.Width() && !r.prefersCovariance(vectors)
}

// isSpreadOut guesses whether rough rounds will pay, from how much of some vectors lies outside the
// span of Width others. If little does, a few rounds find the axes, and the last of those are too faint for bytes.
func (r reader) isSpreadOut() bool {
	const tested, leastShare = 16, 0.02
	const leastLength = 1e-5 // which keeps the squares of the bytes' steps well within float32
	sample := linalg.Zeros(r.Width()+tested, r.Dim)
	for i := range sample.Rows() {
		r.read(sample.Row(i), r.Row(i*r.Rows()/sample.Rows()), r.mean)
	}
	span, others := sample.Slice(0, r.Width()), sample.Slice(r.Width(), sample.Rows())
	linalg.Orthonormalise(span)
	whole, inside := linalg.Length(others.Floats), linalg.Length(linalg.Dots(others, span).Floats)
	return whole > leastLength && inside*inside < (1-leastShare)*whole*whole
}

// isTooCoarse reports whether the noise that a round added to each coordinate could have hidden or
// bent an axis. It could hide one if it all lay in one direction.
func (t *task) isTooCoarse(noise float64, variances []float32) bool {
	const leastMargin = 100
	return noise*float64(max(t.Dim, leastMargin)) > float64(variances[t.Dims-1])
}

// staysRough reports whether another rough round should follow the one that led from before to next.
// It should not if that round is likely to be the last.
func (t *task) staysRough(next, before *state) bool {
	const firstWithRate = 4 // the first gain is the whole variance kept
	// Gains shrink ever more slowly, and an exact round too soon costs more than a rough one too many.
	const slowing = 0.75
	if next.iteration+2 >= t.Iterations {
		return false
	}
	if next.variances == nil {
		return true
	}
	expected, tolerance := *next, max(t.Tolerance, roughTolerance)
	if next.iteration >= firstWithRate && next.gain < before.gain {
		expected.gain *= float32(math.Pow(float64(next.gain/before.gain), slowing))
	}
	return !t.hasSettled(next, before.gain, tolerance) && !t.hasSettled(&expected, next.gain, tolerance)
}

// mayEnd reports whether the round that led from before to next was exact enough to be the last, and to tell its gain.
func (t *task) mayEnd(next, before *state) bool {
	if t.isRounded(before) && !t.isRounded(next) {
		return false
	}
	return !next.wasRough && (!before.wasRough || t.Tolerance >= roughTolerance)
}
