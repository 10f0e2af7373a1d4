package kmeans

import (
	"math/rand/v2"

	"gossipdex/pkg/vec"
)

// Seed picks k distinct vectors as starting words.
func Seed(data vec.Blocks, k int, rng *rand.Rand) (vec.Matrix, error) {
	if err := CheckDistinct(data, k); err != nil {
		return vec.Matrix{}, err
	}
	var seen rowSet
	var words vec.Matrix
	for words.Rows() < k {
		if row := data.Row(rng.IntN(data.Rows())); seen.add(row) {
			words = vec.Matrix{Dim: row.Dim, Floats: row.AppendFloats(words.Floats)}
		}
	}
	return words, nil
}
