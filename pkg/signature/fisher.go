package signature

import (
	"math"

	"gossipdex/pkg/vec"
)

// Fisher is the improved Fisher vector (Perronnin, Sánchez and Mensink, 2010). For each Gaussian of a
// mixture it holds Σ γ z / √π and then Σ γ (z² − 1) / √(2π), where z = (x − mean) / deviation, γ is
// the Gaussian's share of x, and π its prior. Where no mixture was learnt, the words are round Gaussians.
type Fisher struct {
	// Power and CellNorm are as for VLAD.
	Power    float64
	CellNorm bool
}

// KindFisher is the kind of Fisher.
var KindFisher = Kind{Name: "fisher", Learns: Mixture}

// DefaultFisher gives the usual options.
func DefaultFisher() Fisher { return Fisher{Power: 0.5} }

// Kind implements Options.
func (Fisher) Kind() Kind { return KindFisher }

// Settings implements Options.
func (e Fisher) Settings() map[string]any {
	return map[string]any{"power": e.Power, "cell_norm": e.CellNorm}
}

// Dim implements Encoder.
func (Fisher) Dim(c *Codebook) int { return 2 * len(c.words.Floats) }

func (e Fisher) encode(signature []float32, bag vec.Matrix, c *Codebook) {
	m, dim := c.mixture(), bag.Dim
	shares := make([]float64, c.words.Rows())
	sums := vec.Matrix{Dim: 2 * dim, Floats: signature}
	m.addMoments(shares, sums, bag)
	for word, share := range shares {
		if share == 0 {
			continue
		}
		cell := sums.Row(word)
		scale := 1 / math.Sqrt(m.prior(word))
		for i, variance := range m.Variances.Row(word) {
			first := float64(cell[i]) / math.Sqrt(float64(variance))
			second := float64(cell[dim+i])/float64(variance) - share
			cell[i] = bounded(scale * first)
			cell[dim+i] = bounded(scale * second / math.Sqrt2)
		}
	}
	normalise(signature, e.Power, e.CellNorm, c)
}

// bounded keeps an outlier of a narrow Gaussian finite.
func bounded(x float64) float32 { return float32(max(-1e30, min(x, 1e30))) }
