package kmeans

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gossipdex/pkg/vec"
)

// Where no vector may serve as a seed, a codebook starts as the mean and grows by splitting its words
// (after Linde, Buzo and Gray, 1980). That needs only the cells' totals, and about log K passes.
// Splits may leave two words in one cluster and one between two others. So the codebook outgrows K, and is then merged down.

const (
	// growth is about what a pass multiplies the number of words by. Doubling leaves more of them astray.
	growth = 1.5
	// maxOutgrown is the largest K that is outgrown on all the vectors. Past it, that costs more than it gains.
	maxOutgrown = 512
)

// NextSize is how many words follow so many, on the way to k.
func NextSize(words, k int) int {
	if words >= k || k > maxOutgrown {
		return grownSize(words, k)
	}
	outgrown := int(growth * float64(k))
	if below := min(k-1, shrunkSize(outgrown)); words < below {
		return grownSize(words, below)
	}
	return outgrown
}

// grownSize is the next of the sizes that lead to size by about equal factors.
func grownSize(words, size int) int {
	for shrunkSize(size) > words {
		size = shrunkSize(size)
	}
	return size
}

func shrunkSize(size int) int { return min(size-1, int(math.Ceil(float64(size)/growth))) }

// resize returns size words for some cells, whose distortions must be about the means.
func resize(c Cells, size int, rng *rand.Rand) vec.Matrix {
	if len(c.Count) > size {
		return MergeDown(c, size).Means()
	}
	return grow(c, size, rng)
}

// grow returns size words: the means of the cells that have vectors, and more around those of greatest error.
func grow(c Cells, size int, rng *rand.Rand) vec.Matrix {
	means := c.Means()
	filled := 0
	for _, count := range c.Count {
		if count > 0 {
			filled++
		}
	}
	words := vec.Matrix{Dim: means.Dim, Floats: make([]float32, 0, size*means.Dim)}
	for cell, extra := range apportion(c, size-filled) {
		if c.Count[cell] == 0 {
			continue
		}
		first := words.Rows()
		words.Floats = append(words.Floats, slices.Repeat(means.Row(cell), 1+extra)...)
		for half := first; half < first+extra; half += 2 {
			Split(words, half, half+1, c.Distortion[cell]/c.Count[cell], rng)
		}
	}
	// Repeated words win no vector, so later passes replace them if they can.
	for words.Rows() < size {
		words.Floats = append(words.Floats, means.Row(0)...)
	}
	return words
}

// apportion shares out up to so many more words, each to the cell that gains most by it, if error falls in inverse proportion to words.
func apportion(c Cells, words int) (extra []int) {
	type claim struct {
		cell int
		gain float64
	}
	var claims []claim
	_, total := c.Totals()
	for _, cell := range splittable(c, c.Distortion) {
		most := min(c.Count[cell]-1, float64(words), 1+2*float64(words)*c.Distortion[cell]/total)
		for held := 1; held <= int(most); held++ {
			claims = append(claims, claim{cell, c.Distortion[cell] / float64(held*held)})
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.gain, a.gain) })
	extra = make([]int, len(c.Count))
	for _, won := range claims[:min(words, len(claims))] {
		extra[won.cell]++
	}
	return extra
}
