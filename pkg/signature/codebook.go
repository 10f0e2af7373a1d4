package signature

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sync"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
)

// Codebook is words that are ready for encoding, on any number of goroutines.
type Codebook struct {
	Statistics
	words        vec.Matrix
	quantizer    func() *kernel.Quantizer
	roundedWords func() vec.Matrix
	ranker       func() *ranker
	mixture      func() *mixture
	// spread is the mean squared distance from a vector to its word.
	spread func() float64
}

// NewCodebook takes the means of cells as the words; kmeans.EmptyCells makes cells of bare words. The
// statistics may be empty.
func NewCodebook(cells kmeans.Cells, s Statistics) *Codebook {
	c := &Codebook{Statistics: s, words: cells.Means()}
	c.quantizer = sync.OnceValue(func() *kernel.Quantizer { return kernel.NewQuantizer(c.words) })
	c.roundedWords = sync.OnceValue(c.roundWords)
	c.ranker = sync.OnceValue(func() *ranker { return newRanker(c.words) })
	c.spread = sync.OnceValue(func() float64 { return c.measureSpread(cells) })
	c.mixture = sync.OnceValue(func() *mixture {
		if s.Prior.Rows() > 0 {
			return newMixture(s)
		}
		return newMixture(roundMixture(cells, c.spread()))
	})
	return c
}

// roundWords gives the nearest bytes.
func (c *Codebook) roundWords() vec.Matrix {
	rounded := vec.Matrix{Dim: c.words.Dim, Bytes: make([]uint8, len(c.words.Floats))}
	for i, v := range c.words.Floats {
		rounded.Bytes[i] = uint8(min(max(int64(v+0.5), 0), math.MaxUint8))
	}
	return rounded
}

// measureSpread falls back on the gaps between the words, for a codebook that does not know its error.
func (c *Codebook) measureSpread(cells kmeans.Cells) float64 {
	if count, distortion := cells.Totals(); count > 0 && distortion > 0 {
		return distortion / count
	}
	gaps := 0.0
	for _, near := range c.ranker().nearest(c.words, 2) {
		gaps += float64(near[len(near)-1].distance) / 4
	}
	return cmp.Or(gaps/float64(c.words.Rows()), 1)
}

// Nearest is that of a kernel.Quantizer of the words.
func (c *Codebook) Nearest(x vec.Matrix, word []int32, distance []float32) {
	c.quantizer().Nearest(x, word, distance)
}

// assign gives each vector's nearest word.
func (c *Codebook) assign(bag vec.Matrix) []int32 {
	nearest := make([]int32, bag.Rows())
	c.Nearest(bag, nearest, nil)
	return nearest
}

// weight is a word's inverse document frequency, or 1 if that was not learnt.
func (c *Codebook) weight(word int) float32 {
	if c.IDF.Rows() == 0 {
		return 1
	}
	return c.IDF.Floats[word]
}

// cellDim is the dimension of a residual after rotate.
func (c *Codebook) cellDim() int {
	if c.Axes.Rows() == 0 {
		return c.words.Dim
	}
	return c.AxisVariances.Dim
}

// rotate gives residuals along their cell's axes, if those were learnt.
func (c *Codebook) rotate(residuals vec.Matrix, word int) vec.Matrix {
	if c.Axes.Rows() == 0 {
		return residuals
	}
	axes := vec.Matrix{Dim: c.words.Dim, Floats: c.Axes.Row(word)}
	if residuals.Rows() > 1 {
		return linalg.Dots(residuals, axes)
	}
	rotated := linalg.Zeros(1, axes.Rows()) // one row does not repay the packing that Dots does
	for i := range rotated.Floats {
		rotated.Floats[i] = kernel.Dot(residuals.Floats, axes.Row(i))
	}
	return rotated
}

// cells yields, in rising order, each word that is the nearest to some of the vectors, and their
// residuals x − word. It reuses the residuals' memory.
func (c *Codebook) cells(x vec.Matrix, unit bool) iter.Seq2[int, vec.Matrix] {
	return c.cellsBy(c.assign(x), x, unit)
}

// cellsBy is cells, given each vector's nearest word.
func (c *Codebook) cellsBy(nearest []int32, x vec.Matrix, unit bool) iter.Seq2[int, vec.Matrix] {
	return func(yield func(int, vec.Matrix) bool) {
		members := make([]uint64, x.Rows())
		for row, word := range nearest {
			members[row] = uint64(word)<<32 | uint64(row)
		}
		slices.Sort(members)
		residuals := vec.Matrix{Dim: x.Dim}
		for i, member := range members {
			word, row := int(member>>32), int(uint32(member))
			residuals.Floats = append(residuals.Floats, make([]float32, x.Dim)...)
			residual := residuals.Row(residuals.Rows() - 1)
			c.addResidual(residual, x, row, word)
			if unit {
				linalg.Normalise(residual)
			}
			if i+1 < len(members) && int(members[i+1]>>32) == word {
				continue
			}
			if !yield(word, residuals) {
				return
			}
			residuals.Floats = residuals.Floats[:0]
		}
	}
}

// addResidual adds a row of x, less a word.
func (c *Codebook) addResidual(sum []float32, x vec.Matrix, row, word int) {
	kernel.AddResiduals(sum, x.Slice(row, row+1), c.words.Slice(word, word+1), []int32{0})
}

// sumRows adds up the rows of m in its first, and returns that.
func sumRows(m vec.Matrix) vec.Matrix {
	for i := 1; i < m.Rows(); i++ {
		linalg.AddScaled(m.Row(0), m.Row(i), 1)
	}
	return m.Slice(0, 1)
}
