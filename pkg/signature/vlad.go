package signature

import (
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// VLAD (Jégou et al., 2010) holds for each word μ the sum of x − μ over the vectors x of its cell: the
// gossip paper's equation 16, which is this with Power 1 and nothing else. Where the cells' axes were
// learnt, each sum is turned to them before the power (Delhumeau et al., 2013).
type VLAD struct {
	// Power is applied to each coordinate, keeping its sign.
	Power float64
	// CellNorm gives each cell the same length, so that no texture dominates
	// (Arandjelović and Zisserman, 2013).
	CellNorm bool
	// UnitResiduals gives each vector the same say, however far it is from its word.
	UnitResiduals bool
}

// Kind implements Encoder.
func (VLAD) Kind() Kind { return KindVLAD }

func (e VLAD) settings() map[string]any {
	return map[string]any{"power": e.Power, "cell_norm": e.CellNorm, "unit_residuals": e.UnitResiduals}
}

func (VLAD) dim(v *vocabulary) int { return v.words.Rows() * v.cellDim() }

func (e VLAD) encode(signature []float32, bag vec.Matrix, v *vocabulary) {
	if e.UnitResiduals || v.Axes.Rows() > 0 {
		for word, residuals := range v.cells(bag, e.UnitResiduals) {
			copy(signature[word*v.cellDim():], v.turn(sumRows(residuals), word).Floats)
		}
	} else {
		kernel.AddResiduals(signature, bag, v.words, v.nearest(bag))
	}
	finish(signature, e.Power, e.CellNorm, v)
}

// finish normalises a signature that has an equal part for each word.
func finish(signature []float32, power float64, cellNorm bool, v *vocabulary) {
	if raise(signature, power); cellNorm {
		for cell := range slices.Chunk(signature, len(signature)/v.words.Rows()) {
			linalg.Normalise(cell)
		}
	}
	linalg.Normalise(signature)
}
