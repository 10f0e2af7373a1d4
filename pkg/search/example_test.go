package search_test

import (
	"fmt"

	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

func ExampleNewScanner() {
	queries := vec.Matrix{Dim: 2, Floats: []float32{1, 0}}
	scanner := search.NewScanner(queries, search.Options{Metric: search.Cosine, Top: 2})

	// The collection may come in any number of pieces.
	scanner.Add(vec.Matrix{Dim: 2, Floats: []float32{0, 1, 3, 4}})
	scanner.Add(vec.Matrix{Dim: 2, Floats: []float32{5, 0}})

	for _, match := range scanner.Matches()[0] {
		fmt.Printf("row %d scores %.1f\n", match.Row, match.Score)
	}
	// Output:
	// row 2 scores 1.0
	// row 1 scores 0.6
}
