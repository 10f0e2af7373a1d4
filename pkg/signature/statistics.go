package signature

import (
	"math"
	"slices"

	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Statistic names a part of Statistics.
type Statistic int

// What encoders learn.
const (
	Nothing Statistic = iota
	IDF
	CellAxes
	Mixture
)

// Statistics is what encoders need to know of a whole collection. Each matrix has a row for each
// word, or is empty.
type Statistics struct {
	// IDF holds the inverse document frequency.
	IDF vec.Matrix
	// Axes holds the first principal axes of the cell's unit residuals, end to end, and AxisVariances
	// the mean square along each.
	Axes, AxisVariances vec.Matrix
	// Prior, Mean and Variances are a mixture of Gaussians with diagonal covariances.
	Prior, Mean, Variances vec.Matrix
}

func (s Statistics) parts() []vec.Matrix {
	return []vec.Matrix{s.IDF, s.Axes, s.AxisVariances, s.Prior, s.Mean, s.Variances}
}

// For returns the part of s that an encoder reads.
func (s Statistics) For(k Kind) Statistics {
	switch k.Learns {
	case IDF:
		return Statistics{IDF: s.IDF}
	case CellAxes:
		return Statistics{Axes: s.Axes, AxisVariances: s.AxisVariances}
	case Mixture:
		return Statistics{Prior: s.Prior, Mean: s.Mean, Variances: s.Variances}
	default:
		return Statistics{}
	}
}

// Encode implements wire.Message, for fingerprints.
func (s Statistics) Encode(e *wire.Encoder) {
	for _, part := range s.parts() {
		e.Uint(uint64(part.Dim))
		e.Float32s(part.Floats...)
	}
}

// IsEmpty reports whether nothing was learnt beyond the codebook.
func (s Statistics) IsEmpty() bool {
	return !slices.ContainsFunc(s.parts(), func(part vec.Matrix) bool { return part.Rows() > 0 })
}

// IsValid reports whether encoders can use s with k words of dimension dim.
func (s Statistics) IsValid(k, dim int) bool {
	for _, part := range s.parts() {
		if len(part.Floats) != k*part.Dim {
			return false
		}
	}
	for _, x := range slices.Concat(s.IDF.Floats, s.AxisVariances.Floats, s.Prior.Floats, s.Variances.Floats) {
		if !(x >= 0 && x <= math.MaxFloat32) {
			return false
		}
	}
	mixtureDim := s.Prior.Dim * dim
	isMixture := s.Prior.Dim <= 1 && s.Mean.Dim == mixtureDim && s.Variances.Dim == mixtureDim && !slices.Contains(s.Variances.Floats, 0)
	return isMixture && s.IDF.Dim <= 1 && s.Axes.Dim == s.AxisVariances.Dim*dim
}
