package kernel_test

import (
	"fmt"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

func ExampleNewQuantizer() {
	words := vec.Matrix{Dim: 2, Floats: []float32{0, 0, 10, 10}}
	vectors := vec.Matrix{Dim: 2, Bytes: []uint8{9, 10, 0, 2}}

	nearest := make([]int32, vectors.Rows())
	squaredDistances := make([]float32, vectors.Rows())
	kernel.NewQuantizer(words).Nearest(vectors, nearest, squaredDistances)
	fmt.Println(nearest, squaredDistances)
	// Output: [1 0] [1 4]
}
