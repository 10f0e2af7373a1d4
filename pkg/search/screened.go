package search

import (
	"math"
	"slices"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// A screened scan scores only the rows that lie in a ball around each query, outside which none can
// reach the query's floor. Its scores are those of the plain scan, to the bit.

// queryBatch is some of the queries, which one core screens.
type queryBatch struct {
	first int
	balls *kernel.Balls
	radii []float32
}

const (
	// screenRows is the most rows that pass before the balls shrink to the new floors.
	screenRows = 1024
	// maxExactDim keeps inner products of bytes exact in float32, in whatever order they are summed.
	maxExactDim = 256
)

// canScreen reports whether screening gives the plain scan's scores, and may pay.
func (s *Scanner) canScreen(rows vec.Matrix) bool {
	return (s.Top > 0 || s.MinScore != nil) && (s.Metric == L2 || rows.IsBytes() && s.stored.IsBytes() && rows.Dim <= maxExactDim)
}

func (s *Scanner) addScreened(rows vec.Matrix) {
	if queries := s.stored.Rows(); s.batches == nil {
		step := vec.CeilDiv(queries, parallel.Workers())
		for first := 0; first < queries; first += step {
			centres := s.stored.Slice(first, min(first+step, queries))
			s.batches = append(s.batches, queryBatch{first, kernel.NewBalls(centres), make([]float32, centres.Rows())})
		}
	}
	squares := s.squaredLengths(rows)
	parallel.For(len(s.batches), func(_, i int) {
		for lo, hi := 0, 0; lo < rows.Rows(); lo = hi {
			// Floors rise fastest at first.
			hi = min(lo+min(max(s.seen+lo, kernel.PanelRows), screenRows), rows.Rows())
			s.screen(s.batches[i], rows.Slice(lo, hi), squares[lo:hi], s.seen+lo)
		}
	})
}

// squaredLengths gives zeros for L2, which needs none.
func (s *Scanner) squaredLengths(rows vec.Matrix) []float32 {
	squares := make([]float32, rows.Rows())
	if s.Metric == L2 {
		return squares
	}
	origin := vec.Matrix{Dim: rows.Dim, Floats: make([]float32, rows.Dim)}
	if s.Metric == Cosine128 {
		origin.Floats = slices.Repeat([]float32{byteZero}, rows.Dim)
	}
	fromOrigin := kernel.NewQuantizer(origin)
	parallel.For(vec.CeilDiv(len(squares), screenRows), func(_, i int) {
		lo, hi := i*screenRows, min((i+1)*screenRows, len(squares))
		fromOrigin.Nearest(rows.Slice(lo, hi), make([]int32, hi-lo), squares[lo:hi])
	})
	return squares
}

func (s *Scanner) screen(b queryBatch, rows vec.Matrix, squares []float32, firstRow int) {
	least, most := float32(math.MaxFloat32), slices.Max(squares)
	for _, square := range squares {
		if square > 0 {
			least = min(least, square)
		}
	}
	shortest, longest := math.Sqrt(float64(min(least, most))), math.Sqrt(float64(most))
	for i := range b.radii {
		b.radii[i] = s.squaredRadius(b.first+i, shortest, longest)
	}
	var widened [screenRows][]float32
	b.balls.Visit(rows, b.radii, func(row, centre int) {
		if widened[row] == nil {
			widened[row] = s.Metric.Values(rows.Slice(row, row+1)).Floats
		}
		query, values := b.first+centre, widened[row]
		var score float32
		if s.Metric == L2 {
			score = 0 - kernel.SquaredDistance(s.queries.Row(query), values)
		} else {
			score = kernel.Dot(s.queries.Row(query), values)
		}
		s.keep(query, firstRow+row, []float32{score}, []float32{s.Metric.scaleOf(squares[row])})
	})
}

// squaredRadius bounds |q − x|² = |q|² + |x|² − 2 q·x over the rows x that reach the query's floor,
// given the range of their lengths. The bound is convex in |x|, so it is greatest at one end.
func (s *Scanner) squaredRadius(query int, shortest, longest float64) float32 {
	const rounding = 1e-5
	floor, square := float64(s.best[query].floor), float64(s.queries.squares[query])
	switch {
	case s.queries.scales[query] == 0:
		return 0
	case s.Metric == L2 || math.IsInf(floor, -1):
		return float32(-floor * (1 + rounding))
	}
	at := func(length float64) float64 {
		product := floor
		if s.Metric.IsAngular() {
			product *= math.Sqrt(square) * length
		}
		return (square+length*length)*(1+rounding) - 2*product
	}
	return float32(max(at(shortest), at(longest)))
}
