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

// KindVLAT is the kind of VLAT. Its axes keep a signature to 560 coordinates a word, where SIFT would give 8,384.
var KindVLAT = Kind{Name: "vlat", Learns: CellAxes, UsualAxes: 32}

// DefaultVLAT gives the usual options.
func DefaultVLAT() VLAT { return VLAT{Power: 0.2, CellNorm: true} }

// Kind implements Options.
func (VLAT) Kind() Kind { return KindVLAT }

// Settings implements Options.
func (e VLAT) Settings() map[string]any {
	return map[string]any{"power": e.Power, "cell_norm": e.CellNorm}
}

// Dim implements Encoder.
func (VLAT) Dim(c *Codebook) int { return c.words.Rows() * (c.cellDim() + triangle(c.cellDim())) }

// triangle is the number of elements on and above the diagonal of a square matrix.
func triangle(side int) int { return side * (side + 1) / 2 }

func (e VLAT) encode(signature []float32, bag vec.Matrix, c *Codebook) {
	side := c.cellDim()
	size := side + triangle(side)
	for word, residuals := range c.cells(bag, true) {
		rotated := c.rotate(residuals, word)
		moments := linalg.Product(linalg.Transposed(rotated), rotated)
		cell := signature[word*size:][:side] // it grows in place
		copy(cell, sumRows(rotated).Floats)
		for i := range side {
			expected := 1 / float32(side)
			if c.Axes.Rows() > 0 {
				expected = c.AxisVariances.Row(word)[i]
			}
			row := moments.Row(i)
			cell = append(cell, row[i]-float32(rotated.Rows())*expected)
			for _, moment := range row[i+1:] {
				cell = append(cell, math.Sqrt2*moment) // it stands for its mirror image too
			}
		}
	}
	normalise(signature, e.Power, e.CellNorm, c)
}
