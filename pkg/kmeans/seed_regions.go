package kmeans

import (
	"math/rand/v2"

	"gossipdex/internal/parallel"
	"gossipdex/internal/random"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Each step of k-means++ reads the whole sample, which grows with K. So that time does not grow with K², the
// first words cut the sample into regions, and the others are drawn in each region by itself.

// regionWords is how many words are drawn from the whole of a sample.
const regionWords = 512

// seedSample returns up to k words, of which the first is given.
func seedSample(from sample, first vec.Matrix, k int, rng *rand.Rand) vec.Matrix {
	s := newSeeder(from, first, rng)
	s.grow(min(k, regionWords))
	if s.words.Rows() < regionWords || k == regionWords {
		return s.words
	}
	regions, costs := from.divide(s.words)
	extra := apportion(costs, k-regionWords)
	seeded := make([]vec.Matrix, regionWords)
	seed := rng.Uint64()
	parallel.For(regionWords, func(_, i int) {
		seeded[i] = s.words.Slice(i, i+1)
		if extra[i] > 0 {
			seeded[i] = seedSample(regions[i], seeded[i], 1+extra[i], random.New(seed, "region", i))
		}
	})
	return vec.Blocks(seeded).Joined()
}

// divide returns the part of a sample that is nearest to each word, with its rows' number and weighted error.
func (from sample) divide(words vec.Matrix) (regions []sample, costs Cells) {
	rows := kernel.NewIndex(vec.Blocks{from.x})
	word, distance := nearest(rows, words)
	regions, costs = make([]sample, words.Rows()), EmptyCells(words)
	for row, j := range word {
		regions[j].x = regions[j].x.Append(rows.Row(row))
		regions[j].weight = append(regions[j].weight, from.weight[row])
		costs.Count[j]++
		costs.Distortion[j] += float64(from.weight[row] * distance[row])
	}
	return regions, costs
}
