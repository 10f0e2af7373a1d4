package kmeans

import (
	"slices"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Cells describes the vectors nearest to each word of a codebook.
type Cells struct {
	Count      []float64
	Mean       []float32 // a row for each cell; an empty cell holds its word
	Distortion []float64 // the sum of squared distances from the cell's vectors to the word given
}

// Reset gives c an empty cell for each word.
func (c *Cells) Reset(words vec.Matrix) {
	c.Count = vec.Resized(c.Count, words.Rows())
	c.Distortion = vec.Resized(c.Distortion, words.Rows())
	clear(c.Count)
	clear(c.Distortion)
	c.Mean = append(c.Mean[:0], words.Floats...)
}

// EmptyCells returns the cells of words that no vector is near.
func EmptyCells(words vec.Matrix) (c Cells) {
	c.Reset(words)
	return c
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
		c.AddCell(word, count, otherMeans.Row(word), other.Distortion[word])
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
		removed := count * float64(kernel.SquaredDistance(means.Row(word), words.Row(word)))
		c.Distortion[word] = max(0, c.Distortion[word]-removed)
		gain += removed
	}
	return gain
}

// Padded returns c with k cells. The new ones are empty and repeat a word, so they never win a vector.
func (c Cells) Padded(k, dim int) Cells {
	padded := EmptyCells(vec.Matrix{Dim: dim, Floats: make([]float32, k*dim)})
	copy(padded.Count, c.Count)
	copy(padded.Distortion, c.Distortion)
	for filled := 0; filled < k*dim && len(c.Mean) > 0; {
		filled += copy(padded.Mean[filled:], c.Mean)
	}
	return padded
}
