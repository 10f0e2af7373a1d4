package signature

import (
	"math"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/vec"
)

// VLAT (Picard and Gosselin, 2011) holds for each word the sum of r, as VLAD does, and then the upper
// triangle of the sum of r rᵀ − T, where r is a unit residual and T the mean of r rᵀ in the collection.
// Where the cells' axes were learnt, r is taken along them, which shortens it and makes T diagonal.
// Otherwise T is that of a round cell.
type VLAT struct {
	// Power and CellNorm are as for VLAD.
	Power    float64
	CellNorm bool
}

// Kind implements Encoder.
func (VLAT) Kind() Kind { return KindVLAT }

func (e VLAT) settings() map[string]any {
	return map[string]any{"power": e.Power, "cell_norm": e.CellNorm}
}

func (VLAT) dim(v *vocabulary) int { return v.words.Rows() * (v.cellDim() + triangle(v.cellDim())) }

// triangle is the number of elements on and above the diagonal of a square matrix.
func triangle(side int) int { return side * (side + 1) / 2 }

func (e VLAT) encode(signature []float32, bag vec.Matrix, v *vocabulary) {
	side := v.cellDim()
	size := side + triangle(side)
	for word, residuals := range v.cells(bag, true) {
		turned := v.turn(residuals, word)
		moments := linalg.Product(linalg.Transposed(turned), turned)
		cell := signature[word*size:][:side] // it grows in place
		copy(cell, sumRows(turned).Floats)
		for i := range side {
			expected := 1 / float32(side)
			if v.Axes.Rows() > 0 {
				expected = v.AxisVariances.Row(word)[i]
			}
			row := moments.Row(i)
			cell = append(cell, row[i]-float32(turned.Rows())*expected)
			for _, moment := range row[i+1:] {
				cell = append(cell, math.Sqrt2*moment) // it stands for its mirror image too
			}
		}
	}
	finish(signature, e.Power, e.CellNorm, v)
}
