package model

import (
	"cmp"
	"math"
	"slices"

	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// KindEncoder is the kind of a codebook table that has the columns of Statistics too.
const KindEncoder table.Kind = "encoder"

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

// statistic is one matrix of Statistics, and its column.
type statistic struct {
	column string
	*vec.Matrix
	isScalar bool
}

func (s *Statistics) all() []statistic {
	return []statistic{
		{"idf", &s.IDF, true}, {"axes", &s.Axes, false}, {"axis_variances", &s.AxisVariances, false},
		{"prior", &s.Prior, true}, {"mean", &s.Mean, false}, {"variances", &s.Variances, false},
	}
}

// Encode implements wire.Message, for fingerprints.
func (s Statistics) Encode(e *wire.Encoder) {
	for _, part := range s.all() {
		e.Uint(uint64(part.Dim))
		e.Float32s(part.Floats...)
	}
}

// IsEmpty reports whether nothing was learnt beyond the codebook.
func (s Statistics) IsEmpty() bool { return s.columns() == nil }

func (s Statistics) columns() (columns []table.Column) {
	for _, part := range s.all() {
		switch {
		case part.Rows() == 0:
		case part.isScalar:
			columns = append(columns, table.NewNumbers(part.column, part.Floats))
		default:
			columns = append(columns, table.NewVectors(part.column, *part.Matrix))
		}
	}
	return columns
}

// readStatistics takes whichever of the columns b has. Its rows are the given words, of dimension dim.
func readStatistics(b table.Batch, words []uint32, dim int) (s Statistics, err error) {
	for _, part := range s.all() {
		if !b.Has(part.column) {
			continue
		}
		order := make([]int, len(words))
		for row, word := range words {
			order[word] = row
		}
		switch column := b.Column(part.column).Take(order); {
		case part.isScalar:
			part.Dim = 1
			part.Floats, err = table.Numbers[float32](column)
		case part.Matrix == &s.Variances: // squares, which may pass the limit on coordinates
			if column, _, err = column.Items(); err == nil {
				part.Dim = dim
				part.Floats, err = table.Numbers[float32](column)
			}
		default:
			*part.Matrix, err = column.Vectors()
			*part.Matrix = part.Widened()
		}
		if err != nil {
			return s, err
		}
	}
	if !s.IsSound(len(words), dim) {
		return s, b.Errorf(-1, "the columns that it adds to the codebook are incomplete, or out of range")
	}
	return s, nil
}

// IsSound reports whether encoders can use s with k words of dimension dim.
func (s Statistics) IsSound(k, dim int) bool {
	for _, part := range s.all() {
		if len(part.Floats) != k*part.Dim {
			return false
		}
	}
	isNegative := func(x float32) bool { return !isVariance(x) }
	mixtureDim := s.Prior.Dim * dim
	return cmp.Or(s.IDF.Dim, 1) == 1 && s.Prior.Dim <= 1 && s.Axes.Dim == s.AxisVariances.Dim*dim &&
		s.Mean.Dim == mixtureDim && s.Variances.Dim == mixtureDim && !slices.Contains(s.Variances.Floats, 0) &&
		!slices.ContainsFunc(slices.Concat(s.IDF.Floats, s.AxisVariances.Floats, s.Prior.Floats, s.Variances.Floats), isNegative)
}

func isVariance(x float32) bool { return x >= 0 && x <= math.MaxFloat32 }
