package signature

import (
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// VLAD (Jégou et al., 2010) holds for each word μ the sum of x − μ over the vectors x of its cell: the
// gossip paper's equation 16, which is this with Power 1 and nothing else. Where the cells' axes were
// learnt, each sum is rotated to them before the power (Delhumeau et al., 2013).
type VLAD struct {
	// Power is applied to each coordinate, keeping its sign.
	Power float64
	// CellNorm gives each cell the same length, so that no texture dominates
	// (Arandjelović and Zisserman, 2013).
	CellNorm bool
	// UnitResiduals gives each vector the same say, however far it is from its word.
	UnitResiduals bool
}

// KindVLAD is the kind of VLAD.
var KindVLAD = Kind{Name: "vlad", Learns: CellAxes}

// DefaultVLAD gives the options that suit what was learnt: other ones are best with the cells' axes than without.
func DefaultVLAD(learnt Statistics) VLAD {
	if learnt.Axes.Rows() > 0 {
		return VLAD{Power: 0.2, UnitResiduals: true}
	}
	return VLAD{Power: 0.5, CellNorm: true}
}

// PlainVLAD is the paper's form, on a codebook without statistics.
func PlainVLAD() VLAD { return VLAD{Power: 1} }

// Kind implements Options.
func (VLAD) Kind() Kind { return KindVLAD }

// Settings implements Options.
func (e VLAD) Settings() map[string]any {
	return map[string]any{"power": e.Power, "cell_norm": e.CellNorm, "unit_residuals": e.UnitResiduals}
}

// Dim implements Encoder.
func (VLAD) Dim(c *Codebook) int { return c.words.Rows() * c.cellDim() }

func (e VLAD) encode(signature []float32, bag vec.Matrix, c *Codebook) {
	if e.UnitResiduals || c.Axes.Rows() > 0 {
		for word, residuals := range c.cells(bag, e.UnitResiduals) {
			copy(signature[word*c.cellDim():], c.rotate(sumRows(residuals), word).Floats)
		}
	} else {
		kernel.AddResiduals(signature, bag, c.words, c.assign(bag))
	}
	normalise(signature, e.Power, e.CellNorm, c)
}
