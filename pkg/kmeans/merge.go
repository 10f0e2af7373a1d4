package kmeans

import (
	"slices"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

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

// Reduce clusters the words of whole codebooks, weighted by their counts, into at most k. Words keep
// no index. The distortions must be about the means.
func Reduce(codebooks []Cells, k int) Cells {
	const passes = 5
	var all, reduced Cells
	for _, c := range codebooks {
		all, reduced = all.followedBy(c), MergeDown(reduced.followedBy(c), k)
	}
	if len(all.Count) <= k {
		return reduced
	}
	points, nearest, distances := all.Means(), make([]int32, len(all.Count)), make([]float32, len(all.Count))
	for range passes {
		words := reduced.Means()
		kernel.NewQuantizer(words).Nearest(points, nearest, distances)
		reduced = EmptyCells(words)
		for i, count := range all.Count {
			reduced.AddCell(int(nearest[i]), count, points.Row(i), all.Distortion[i]+count*float64(distances[i]))
		}
		reduced.Recentre(words)
	}
	return reduced
}

func (c Cells) followedBy(more Cells) Cells {
	return Cells{append(c.Count, more.Count...), append(c.Mean, more.Mean...), append(c.Distortion, more.Distortion...)}
}
