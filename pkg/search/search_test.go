package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/vec"
)

func plainScore(metric Metric, a, b []uint8) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		if metric == Cosine128 {
			x, y = x-128, y-128
		}
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return map[Metric]float64{Dot: ab, L2: 2*ab - aa - bb, Cosine: ab / math.Sqrt(aa*bb), Cosine128: ab / math.Sqrt(aa*bb)}[metric]
}

// Small whole coordinates give many ties and some zero vectors.
func TestScanMatchesPlainSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(rows, least int) vec.Matrix {
		m := vec.Matrix{Dim: 3, Bytes: make([]uint8, 3*rows)}
		for i := range m.Bytes {
			m.Bytes[i] = uint8(least + rng.IntN(5))
		}
		return m
	}
	for metric, least := range map[Metric]int{Cosine: 0, Dot: 0, L2: 0, Cosine128: 126} {
		queries, rows := draw(110, least), draw(700, least)
		for _, top := range []int{0, 1, 10} {
			skip := func(query, row int) bool { return query == row }
			scanner := NewScanner(queries, Options{Metric: metric, Top: top, Skip: skip})
			scanner.Add(rows.Slice(0, 600))
			scanner.Add(rows.Slice(600, 700))
			for query, got := range scanner.Matches() {
				var want []Match
				for row := range rows.Rows() {
					score := plainScore(metric, queries.Slice(query, query+1).Bytes, rows.Slice(row, row+1).Bytes)
					if !math.IsNaN(score) && query != row {
						want = append(want, Match{Row: row, Score: float32(score)})
					}
				}
				if slices.SortFunc(want, Compare); top > 0 {
					want = want[:min(top, len(want))]
				}
				same := func(a, b Match) bool {
					return a == b || metric.IsAngular() && math.Abs(float64(a.Score-b.Score)) < 1e-6
				}
				if !slices.EqualFunc(got, want, same) {
					t.Fatalf("%s, top %d, query %d: got %v, want %v", metric, top, query, got, want)
				}
			}
		}
	}
}
