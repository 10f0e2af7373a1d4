package train_test

import (
	"fmt"
	"log"
	"slices"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/table"
	"gossipdex/pkg/train"
	"gossipdex/pkg/vec"
)

// Two nodes learn two words together, although each holds one cluster only.
func ExampleCodebook() {
	points := vec.Matrix{Dim: 2, Floats: []float32{0, 0, 2, 0, 10, 10, 12, 10}}
	in := table.Of(table.Meta{}, table.NewBatch( // ingest.Open gives the same from files
		table.NewVectors(table.Vector, points),
		table.NewNumbers(table.Node, []uint32{0, 0, 1, 1}),
	))
	layout, err := ingest.FindVectors(in, ingest.Options{})
	if err != nil {
		log.Fatal(err)
	}
	data, err := train.Load(in, layout)
	if err != nil {
		log.Fatal(err)
	}
	options := train.DefaultOptions()
	options.K = 2
	model, _, err := train.Codebook(data, options)
	if err != nil {
		log.Fatal(err)
	}

	nearest := make([]int32, points.Rows())
	kernel.NewQuantizer(model.Words()).Nearest(points, nearest, nil)
	for _, word := range slices.Compact(nearest) {
		fmt.Println(model.Words().Slice(int(word), int(word)+1).Floats)
	}
	fmt.Println("agreed:", model.Agreed())
	// Output:
	// [1 0]
	// [11 10]
	// agreed: true
}
