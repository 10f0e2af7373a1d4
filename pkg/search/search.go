package search

import (
	"cmp"
	"math"

	"gossipdex/internal/parallel"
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
	// stored is the queries as they came.
	stored  vec.Matrix
	queries measured
	batches []queryBatch
	best    []shortlist
	seen    int
}

// NewScanner starts a scan.
func NewScanner(queries vec.Matrix, o Options) *Scanner {
	s := &Scanner{Options: o, stored: queries, best: o.shortlists(queries.Rows())}
	s.queries.measure(queries, o.Metric)
	return s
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
	var rows measured
	rows.measure(stored, s.Metric)
	queries := s.queries.Rows()
	step := min(tileQueries, max(1, vec.CeilDiv(queries, parallel.Workers())))
	parallel.For(vec.CeilDiv(queries, step), func(_, task int) {
		first, end := task*step, min((task+1)*step, queries)
		scores := make([]float32, step*min(tileRows, rows.Rows()))
		for lo := 0; lo < rows.Rows(); lo += tileRows {
			tile := rows.Slice(lo, min(lo+tileRows, rows.Rows()))
			s.Metric.score(s.queries.Slice(first, end), tile, scores[:(end-first)*tile.Rows()])
			for query := first; query < end; query++ {
				s.keep(query, s.seen+lo, scores[(query-first)*tile.Rows():][:tile.Rows()], rows.scales[lo:])
			}
		}
	})
}

func (s *Scanner) keep(query, firstRow int, scores, rowScales []float32) {
	best, scale := &s.best[query], s.queries.scales[query]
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
