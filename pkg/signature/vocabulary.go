package signature

import (
	"iter"
	"slices"
	"sync"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/model"
	"gossipdex/pkg/vec"
)

// vocabulary is a codebook that is ready for use, on any number of goroutines.
type vocabulary struct {
	model.Statistics
	words     vec.Matrix
	quantizer *kernel.Quantizer
	ranker    func() *ranker
	mixture   func() *mixture
	// spread is the mean squared distance from a vector to its word.
	spread func() float64
}

func newVocabulary(c model.Codebook, s model.Statistics) *vocabulary {
	v := &vocabulary{Statistics: s, words: c.Words(), quantizer: kernel.NewQuantizer(c.Words())}
	v.ranker = sync.OnceValue(func() *ranker { return newRanker(v.words) })
	v.spread = sync.OnceValue(func() float64 { return v.measureSpread(c) })
	v.mixture = sync.OnceValue(func() *mixture {
		if s.Prior.Rows() > 0 {
			return newMixture(s)
		}
		return newMixture(roundMixture(c, v.spread()))
	})
	return v
}

// measureSpread falls back on the gaps between the words, for a codebook that does not know its error.
func (v *vocabulary) measureSpread(c model.Codebook) float64 {
	var count, distortion float64
	for word, n := range c.Count {
		count, distortion = count+n, distortion+c.Distortion[word]
	}
	if count > 0 && distortion > 0 {
		return distortion / count
	}
	distortion = 0
	for _, near := range v.ranker().nearest(v.words, 2) {
		distortion += float64(near[len(near)-1].distance) / 4
	}
	if distortion > 0 {
		return distortion / float64(v.words.Rows())
	}
	return 1
}

func (v *vocabulary) nearest(bag vec.Matrix) []int32 {
	nearest := make([]int32, bag.Rows())
	v.quantizer.Nearest(bag, nearest, nil)
	return nearest
}

// weight is a word's inverse document frequency, or 1 if that was not learnt.
func (v *vocabulary) weight(word int) float32 {
	if v.IDF.Rows() == 0 {
		return 1
	}
	return v.IDF.Floats[word]
}

// cellDim is the dimension of a residual after turn.
func (v *vocabulary) cellDim() int {
	if v.Axes.Rows() == 0 {
		return v.words.Dim
	}
	return v.AxisVariances.Dim
}

// turn gives residuals along their cell's axes, if those were learnt.
func (v *vocabulary) turn(residuals vec.Matrix, word int) vec.Matrix {
	if v.Axes.Rows() == 0 {
		return residuals
	}
	axes := vec.Matrix{Dim: v.words.Dim, Floats: v.Axes.Row(word)}
	if residuals.Rows() > 1 {
		return linalg.Dots(residuals, axes)
	}
	turned := linalg.Zeros(1, axes.Rows()) // one row does not repay the packing that Dots does
	for i := range turned.Floats {
		turned.Floats[i] = kernel.Dot(residuals.Floats, axes.Row(i))
	}
	return turned
}

// cells yields, in rising order, each word that is the nearest to some of the vectors, and their
// residuals x − word. It reuses the residuals' memory.
func (v *vocabulary) cells(x vec.Matrix, unit bool) iter.Seq2[int, vec.Matrix] {
	return func(yield func(int, vec.Matrix) bool) {
		members := make([]uint64, x.Rows())
		for row, word := range v.nearest(x) {
			members[row] = uint64(word)<<32 | uint64(row)
		}
		slices.Sort(members)
		residuals, only := vec.Matrix{Dim: x.Dim}, []int32{0}
		for i, member := range members {
			word, row := int(member>>32), int(uint32(member))
			residuals.Floats = append(residuals.Floats, make([]float32, x.Dim)...)
			residual := residuals.Row(residuals.Rows() - 1)
			if kernel.AddResiduals(residual, x.Slice(row, row+1), v.words.Slice(word, word+1), only); unit {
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

// sumRows adds up the rows of m in its first, and returns that.
func sumRows(m vec.Matrix) vec.Matrix {
	for i := 1; i < m.Rows(); i++ {
		linalg.AddScaled(m.Row(0), m.Row(i), 1)
	}
	return m.Slice(0, 1)
}
