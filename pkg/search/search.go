// Package search ranks signatures against queries by a full scan, or sparse ones through an inverted file. It
// checks the best matches of compact signatures by geometry.
package search

import (
	"cmp"
	"math"
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Match is a row of the collection and its score.
type Match struct {
	Row   int
	Score float32
	// Check is nil unless the match was checked by geometry.
	Check *Check
}

// Compare orders matches best first, and ties by row.
func Compare(a, b Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Row, b.Row)) }

// Options says which matches to keep.
type Options struct {
	Metric Metric
	// Top is how many to keep for each query; 0 keeps all.
	Top int
	// MinScore, if not nil, is the lowest score to keep.
	MinScore *float64
	// Verify is how many of the best matches of compact signatures are checked by geometry.
	Verify int
	// Points keeps the inliers of each Check.
	Points bool
	// Skip, if not nil, names pairs to leave out. Calls may overlap.
	Skip func(query, row int) bool
}

// Scanner keeps the best matches of some queries while a collection streams past.
type Scanner struct {
	Options
	// stored is the queries as they came, and queries the values that they stand for.
	stored, queries vec.Matrix
	// squares holds their squared lengths, and scales turns inner products into cosines.
	squares, scales []float32
	batches         []queryBatch
	best            []shortlist
	seen            int
}

// NewScanner starts a scan.
func NewScanner(queries vec.Matrix, o Options) *Scanner {
	s := &Scanner{Options: o, stored: queries, best: o.shortlists(queries.Rows())}
	s.queries, s.squares, s.scales = s.measure(queries)
	return s
}

// measure gives the values to score. For a cosine they are unit vectors, if float32 would lose the
// inner products of any.
func (s *Scanner) measure(stored vec.Matrix) (values vec.Matrix, squares, scales []float32) {
	const leastSquare = 1e-30
	values = s.Metric.Values(stored)
	squares = make([]float32, stored.Rows())
	scales = make([]float32, stored.Rows())
	isTiny := false
	for i := range squares {
		row := values.Row(i)
		squares[i] = kernel.Dot(row, row)
		isTiny = isTiny || squares[i] < leastSquare && !linalg.IsZero(row)
	}
	if isTiny && s.Metric.IsAngular() {
		values = linalg.UnitRows(values)
		for i := range squares {
			squares[i] = kernel.Dot(values.Row(i), values.Row(i))
		}
	}
	for i, square := range squares {
		scales[i] = s.scaleOf(square)
	}
	return values, squares, scales
}

// scaleOf is 1/length for a cosine, or 0 for a zero vector; it is 1 for the other metrics.
func (s *Scanner) scaleOf(squaredLength float32) float32 {
	switch {
	case !s.Metric.IsAngular():
		return 1
	case squaredLength > 0:
		return float32(1 / math.Sqrt(float64(squaredLength)))
	default:
		return 0
	}
}

// A tile of scores stays in the processor's cache.
const tileQueries, tileRows = 96, 512

// Add scores the next rows of the collection, on all cores.
func (s *Scanner) Add(rows vec.Matrix) {
	if s.canScreen(rows) {
		s.addScreened(rows)
	} else {
		s.addPlainly(rows)
	}
	s.seen += rows.Rows()
}

func (s *Scanner) addPlainly(stored vec.Matrix) {
	rows, _, rowScales := s.measure(stored)
	queries := s.queries.Rows()
	step := min(tileQueries, max(1, vec.CeilDiv(queries, parallel.Workers())))
	parallel.For(vec.CeilDiv(queries, step), func(_, task int) {
		first, end := task*step, min((task+1)*step, queries)
		scores := make([]float32, step*min(tileRows, rows.Rows()))
		for lo := 0; lo < rows.Rows(); lo += tileRows {
			tile := rows.Slice(lo, min(lo+tileRows, rows.Rows()))
			s.score(s.queries.Slice(first, end), tile, scores[:(end-first)*tile.Rows()])
			for query := first; query < end; query++ {
				s.keep(query, s.seen+lo, scores[(query-first)*tile.Rows():][:tile.Rows()], rowScales[lo:])
			}
		}
	})
}

func (s *Scanner) score(queries, rows vec.Matrix, scores []float32) {
	if s.Metric != L2 {
		kernel.Dots(queries, rows, scores)
		return
	}
	// Differences rather than inner products, which would cancel far from the origin.
	for i := range scores {
		query, row := i/rows.Rows(), i%rows.Rows()
		scores[i] = 0 - kernel.SquaredDistance(queries.Slice(query, query+1).Floats, rows.Slice(row, row+1).Floats)
	}
}

func (s *Scanner) keep(query, firstRow int, scores, rowScales []float32) {
	best, scale := &s.best[query], s.scales[query]
	if scale == 0 {
		return
	}
	for i, score := range scores {
		score = score * scale * rowScales[i]
		if score >= best.floor && rowScales[i] != 0 {
			s.offer(best, query, Match{Row: firstRow + i, Score: score})
		}
	}
}

// Matches returns each query's matches so far, best first. Rows count from the first one added.
func (s *Scanner) Matches() [][]Match { return s.ranked(s.best) }

// shortlist holds at least the best matches so far. Nothing below floor can join them.
type shortlist struct {
	matches []Match
	floor   float32
}

func (o *Options) shortlists(queries int) []shortlist {
	floor := float32(math.Inf(-1))
	if o.MinScore != nil {
		floor = float32(*o.MinScore)
	}
	return slices.Repeat([]shortlist{{floor: floor}}, queries)
}

// offer adds a match that reaches the floor, unless it is to be skipped.
func (o *Options) offer(l *shortlist, query int, m Match) {
	if o.Skip != nil && o.Skip(query, m.Row) {
		return
	}
	l.matches = append(l.matches, m)
	if o.Top > 0 && len(l.matches)/2 > o.Top {
		l.trim(o.Top)
	}
}

func (o *Options) ranked(best []shortlist) [][]Match {
	all := make([][]Match, len(best))
	parallel.For(len(all), func(_, query int) {
		best[query].trim(o.Top)
		all[query] = best[query].matches
	})
	return all
}

func (l *shortlist) trim(top int) {
	slices.SortFunc(l.matches, Compare)
	if top > 0 && len(l.matches) >= top {
		l.matches, l.floor = l.matches[:top], l.matches[top-1].Score
	}
}

// MeanSquare is the mean squared distance of some queries' matches under L2, or +Inf if there are none.
func MeanSquare(matches [][]Match) float64 {
	sum, count := 0.0, 0
	for _, ofQuery := range matches {
		for _, m := range ofQuery {
			sum -= float64(m.Score)
		}
		count += len(ofQuery)
	}
	if count == 0 {
		return math.Inf(1)
	}
	return sum / float64(count)
}
