package train

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"gossipdex/internal/spill"
	"gossipdex/pkg/vec"
)

// LargestColumn finds the named coordinate that holds the largest share of the variance, among several.
// It looks at a sample of a large table.
func (d *Data) LargestColumn() (name string, share float64) {
	names := d.Layout.Space.Columns
	if recipe := d.Layout.Recipe(); recipe != nil && !recipe.IsList {
		names = recipe.Coordinates()
	}
	if len(names) < 2 {
		return "", 0
	}
	const sampleValues = 1 << 21
	all := d.all()
	stride := vec.CeilDiv(all.Rows()*len(names), sampleValues)
	means, squares := make([]float64, len(names)), make([]float64, len(names))
	var vector []float32
	count, row := 0.0, 0
	for _, block := range all {
		for ; row < block.Rows(); row += stride {
			count++
			vector = block.Slice(row, row+1).AppendFloats(vector[:0])
			for j, x := range vector { // Welford's method
				gap := float64(x) - means[j]
				means[j] += gap / count
				squares[j] += gap * (float64(x) - means[j])
			}
		}
		row -= block.Rows()
		spill.Trim()
	}
	largest := floats.MaxIdx(squares)
	return names[largest], squares[largest] / max(floats.Sum(squares), math.SmallestNonzeroFloat64)
}
