package pca

import (
	"math"
	"slices"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

// Columns may differ in scale by many orders, as a salary does from an age. An axis of small variance
// is then real, so it is measured against the columns that it mixes, and not against the first axis.

const (
	// noise is the share of a variance that rounding to float32 leaves in the directions beside it.
	noise = 1e-7
	// leak is the share of the first variance that gets into an axis through the rounding of that axis.
	leak = 1e-13
	// faint is the share of the first variance below which one round may not have resolved an axis.
	faint = 1e-4
)

// isReal reports of each of some orthonormal axes whether its variance is more than rounding error.
func isReal(axes vec.Matrix, variances, mean []float32) []bool {
	// errors has, for each column, the variance that rounding may give it.
	errors := make([]float64, axes.Dim)
	for j, m := range mean {
		errors[j] = leak * float64(m) * float64(m)
	}
	for i, variance := range variances {
		for j, x := range axes.Row(i) {
			errors[j] += noise * float64(variance) * float64(x) * float64(x)
		}
	}
	verdicts := make([]bool, len(variances))
	for i, variance := range variances {
		least := leak * float64(variances[0])
		for j, x := range axes.Row(i) {
			least += errors[j] * float64(x) * float64(x)
		}
		verdicts[i] = float64(variance) > least
	}
	return verdicts
}

// mayFallBelow reports whether the last round found a variance below a share of the first, or the
// coming round is the only one to measure them.
func (t *task) mayFallBelow(share float32, s *state) bool {
	if s.variances == nil {
		return t.Iterations == 2
	}
	return s.variances[t.Dims-1] < share*s.variances[0]
}

// hasResolvedFaintAxes reports whether the last round left the real axes of little variance as they
// were. They add nothing to the variance kept, by which the others are judged.
func (t *task) hasResolvedFaintAxes(axes vec.Matrix, next, before *state) bool {
	const steady = 0.01
	least := faint * next.variances[0]
	if next.variances[t.Dims-1] >= least {
		return true
	}
	if before.variances == nil {
		return false
	}
	for i, counts := range isReal(axes, next.variances, next.mean) {
		variance := next.variances[i]
		if counts && variance < least && math.Abs(float64(variance-before.variances[i])) > steady*float64(variance) {
			return false
		}
	}
	return true
}

// tidy clears the axes that are only rounding error, and orients the others.
func (t *task) tidy(axes vec.Matrix, s *state, count int) {
	rank := count
	if t.Metric != search.Dot {
		rank-- // the mean takes one direction
	}
	for i, counts := range isReal(axes, s.variances, s.mean) {
		axis := axes.Row(i)
		if i >= rank || !counts {
			s.variances[i] = 0
			clear(axis)
		} else {
			orient(axis)
		}
	}
}

// orient gives an axis a sign that does not depend on the seed.
func orient(axis []float32) {
	if -slices.Min(axis) > slices.Max(axis) {
		kernel.Scale(axis, -1)
	}
}
