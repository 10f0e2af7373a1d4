package kmeans

import (
	"slices"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// EmptyCells returns the cells of words that no vector is near.
func EmptyCells(words vec.Matrix) Cells {
	return Cells{Count: make([]float64, words.Rows()), Mean: slices.Clone(words.Floats), Distortion: make([]float64, words.Rows())}
}

// Means returns the means as a matrix that shares their memory.
func (c Cells) Means() vec.Matrix { return vec.Matrix{Dim: len(c.Mean) / len(c.Count), Floats: c.Mean} }

// Clone returns a copy.
func (c Cells) Clone() Cells {
	return Cells{Count: slices.Clone(c.Count), Mean: slices.Clone(c.Mean), Distortion: slices.Clone(c.Distortion)}
}

// Add joins other vectors' cells to c's, index by index. Means rather than sums keep float32
// accurate far from the origin.
func (c Cells) Add(other Cells) {
	otherMeans := other.Means()
	for word, count := range other.Count {
		c.AddCell(word, count, rowOf(otherMeans, word), other.Distortion[word])
	}
}

// AddCell is Add for one cell.
func (c Cells) AddCell(word int, count float64, mean []float32, distortion float64) {
	own := c.Mean[word*len(mean):][:len(mean)]
	switch {
	case count == 0:
	case c.Count[word] == 0:
		copy(own, mean)
	default:
		kernel.Blend(own, mean, float32(count/(c.Count[word]+count)))
	}
	c.Count[word] += count
	c.Distortion[word] += distortion
}

// Scale multiplies the weight of every vector by share.
func (c Cells) Scale(share float64) {
	for word := range c.Count {
		c.Count[word] *= share
		c.Distortion[word] *= share
	}
}

// Totals returns the number of vectors, and the sum of their squared distances to their words.
func (c Cells) Totals() (count, distortion float64) {
	for word := range c.Count {
		count, distortion = count+c.Count[word], distortion+c.Distortion[word]
	}
	return count, distortion
}

// Recentre takes cells that were measured against words, and makes their distortions those about
// their means. It returns the error that this removes: Σ count · |mean − word|².
func (c Cells) Recentre(words vec.Matrix) (gain float64) {
	means := c.Means()
	for word, count := range c.Count {
		removed := count * float64(kernel.SquaredDistance(rowOf(means, word), rowOf(words, word)))
		c.Distortion[word] = max(0, c.Distortion[word]-removed)
		gain += removed
	}
	return gain
}

func rowOf(m vec.Matrix, i int) []float32 { return m.Floats[i*m.Dim : (i+1)*m.Dim] }
