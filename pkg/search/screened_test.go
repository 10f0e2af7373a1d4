package search

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/vec"
)

// With no top and no floor, the scan is the plain one.
func TestScreeningChangesNoMatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	draw := func(rows int) vec.Matrix {
		m := vec.Matrix{Dim: 20, Bytes: make([]uint8, 20*rows)}
		for row := range slices.Chunk(m.Bytes, m.Dim) {
			centre, spread := byteZero*rng.IntN(2), rng.IntN(60) // some rows are zero under each metric
			for i := range row {
				row[i] = uint8(max(0, centre+rng.IntN(2*spread+1)-spread))
			}
		}
		return m
	}
	queries, rows := draw(40), draw(4*screenRows)
	scan := func(o Options) [][]Match {
		s := NewScanner(queries, o)
		s.Add(rows.Slice(0, 100))
		s.Add(rows.Slice(100, rows.Rows()))
		return s.Matches()
	}
	for _, metric := range Metrics {
		plain := scan(Options{Metric: metric})
		for query, got := range scan(Options{Metric: metric, Top: 7}) {
			if want := plain[query][:min(7, len(plain[query]))]; !slices.Equal(got, want) {
				t.Fatalf("%s, query %d: got %v, want %v", metric, query, got, want)
			}
		}
	}
}
