package pca_test

import (
	"fmt"
	"log"

	"gossipdex/pkg/pca"
	"gossipdex/pkg/vec"
)

// Three points on a line need only one coordinate each.
func ExampleFit() {
	points := vec.Matrix{Dim: 2, Floats: []float32{0, 0, 3, 4, 12, 16}}
	model, err := pca.Fit(points, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the axis %.1f keeps %.0f%% of the variance\n", model.Axes.Row(0), 100*model.Kept())
	fmt.Printf("%.2f\n", model.Project(points).Floats)
	// Output:
	// the axis [0.6 0.8] keeps 100% of the variance
	// [-8.33 -3.33 11.67]
}
