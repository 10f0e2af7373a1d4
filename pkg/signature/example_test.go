package signature_test

import (
	"fmt"

	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/vec"
)

// The bag's first descriptor lies 3 to the right of the first word, and its second 4 above the other.
func ExampleEncode() {
	words := vec.Matrix{Dim: 2, Floats: []float32{0, 0, 10, 10}}
	codebook := signature.NewCodebook(kmeans.EmptyCells(words), signature.Statistics{})
	bag := vec.Matrix{Dim: 2, Floats: []float32{3, 0, 10, 14}}

	signatures := signature.Encode([]vec.Matrix{bag}, codebook, signature.PlainVLAD())
	fmt.Printf("%.1f\n", signatures.Row(0))
	// Output: [0.6 0.0 0.0 0.8]
}
