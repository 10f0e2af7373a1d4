package search

import (
	"math"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// measured is vectors as the values to score. For a cosine they are unit vectors, if float32 would lose the inner
// products of any.
type measured struct {
	vec.Matrix
	// squares holds their squared lengths, and scales turns inner products into cosines.
	squares, scales []float32
	room            []float32
}

// leastSquare is the least squared length that underflow cannot spoil.
const leastSquare = 1e-30

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// measure reuses the memory of the vectors before, and may share that of stored.
func (m *measured) measure(stored vec.Matrix, metric Metric) {
	m.Matrix = metric.valuesIn(&m.room, stored)
	m.squares = vec.Resized(m.squares, stored.Rows())
	m.scales = vec.Resized(m.scales, stored.Rows())
	isTiny := false
	for i := range m.squares {
		row := m.Row(i)
		m.squares[i] = kernel.Dot(row, row)
		isTiny = isTiny || m.squares[i] < leastSquare && !linalg.IsZero(row)
	}
	if isTiny && metric.IsAngular() {
		m.Matrix = linalg.UnitRows(m.Matrix)
		for i := range m.squares {
			m.squares[i] = kernel.Dot(m.Row(i), m.Row(i))
		}
	}
	for i, square := range m.squares {
		m.scales[i] = metric.scaleOf(square)
	}
}

// scaled writes each row times its scale into room: for a cosine, the unit vectors.
func (m *measured) scaled(room *[]float32) vec.Matrix {
	*room = vec.Resized(*room, len(m.Floats))
	scaled := vec.Matrix{Dim: m.Dim, Floats: *room}
	for i, scale := range m.scales {
		copy(scaled.Row(i), m.Row(i))
		kernel.Scale(scaled.Row(i), scale)
	}
	return scaled
}

// extended writes each row into room, scaled and with a tail at right angles to it. Its squared length decides the
// scale and the tail's length. The tail has several coordinates, as one large one would coarsen a grid of bytes.
func (m *measured) extended(room *[]float32, of func(square float32) (scale, tail float32)) vec.Matrix {
	added := vec.CeilDiv(m.Dim, 16)
	*room = vec.Resized(*room, m.Rows()*(m.Dim+added))
	extended := vec.Matrix{Dim: m.Dim + added, Floats: *room}
	for i, square := range m.squares {
		scale, tail := of(square)
		row := extended.Row(i)
		copy(row, m.Row(i))
		kernel.Scale(row[:m.Dim], scale)
		each := tail / sqrt(float32(added))
		for d := m.Dim; d < len(row); d++ {
			row[d] = each
		}
	}
	return extended
}

// scaleOf is 1/length for a cosine, or 0 for a zero vector; it is 1 for the other metrics.
func (m Metric) scaleOf(squaredLength float32) float32 {
	switch {
	case !m.IsAngular():
		return 1
	case squaredLength > 0:
		return float32(1 / math.Sqrt(float64(squaredLength)))
	default:
		return 0
	}
}

// score writes each query's score for each row, short of their scales.
func (m Metric) score(queries, rows vec.Matrix, scores []float32) {
	if m != L2 {
		kernel.Dots(queries, rows, scores)
		return
	}
	// Differences rather than inner products, which would cancel far from the origin.
	for i := range scores {
		query, row := i/rows.Rows(), i%rows.Rows()
		scores[i] = 0 - kernel.SquaredDistance(queries.Slice(query, query+1).Floats, rows.Slice(row, row+1).Floats)
	}
}
