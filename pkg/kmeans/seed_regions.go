package kmeans

import (
	"math/rand/v2"
	"slices"

	"gossipdex/internal/parallel"
	"gossipdex/internal/random"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Each step of k-means++ reads the whole sample, which grows with K. So the first words cut the
// sample into regions, and a step for any later word reads only one of those.

// regionWords is how many words are drawn from the whole of a sample.
const regionWords = 512

// seedSample returns up to k words, of which the first is given.
func seedSample(from sample, first vec.Matrix, k int, rng *rand.Rand) vec.Matrix {
	s := newSeeder(from, first, rng)
	s.grow(min(k, regionWords))
	if s.words.Rows() < regionWords || k == regionWords {
		return s.words
	}
	regions := from.divide(s.words, rng.Uint64())
	for left := k - regionWords; left > 0; {
		needy := neediest(regions)
		if len(needy) == 0 {
			break
		}
		needy = needy[:min(len(needy), left)]
		left += wordsOf(needy)
		parallel.For(len(needy), func(_, i int) { needy[i].grow(needy[i].words.Rows() + 1) })
		left -= wordsOf(needy)
	}
	all := s.words
	for _, region := range regions {
		all = all.Append(region.words.Slice(1, region.words.Rows()))
	}
	return all
}

func wordsOf(regions []*seeder) (words int) {
	for _, region := range regions {
		words += region.words.Rows()
	}
	return words
}

// divide returns a seeder for each word that is the nearest for some part of a sample.
func (from sample) divide(words vec.Matrix, seed uint64) []*seeder {
	rows := kernel.NewIndex(vec.Blocks{from.x})
	word, _ := nearest(rows, words)
	parts := make([]sample, words.Rows())
	for row, j := range word {
		parts[j].x = parts[j].x.Append(rows.Row(row))
		parts[j].weight = append(parts[j].weight, from.weight[row])
	}
	regions := make([]*seeder, len(parts))
	parallel.For(len(parts), func(_, j int) {
		if len(parts[j].weight) > 0 {
			regions[j] = newSeeder(parts[j], words.Slice(j, j+1), random.New(seed, "region", j))
		}
	})
	return slices.DeleteFunc(regions, func(s *seeder) bool { return s == nil })
}

// neediest lists the regions whose error for each word is near the greatest, unless that is 0.
func neediest(regions []*seeder) (needy []*seeder) {
	const near = 0.8
	need := make([]float64, len(regions))
	for i, region := range regions {
		need[i] = total(region.costs) / float64(region.words.Rows())
	}
	least := near * slices.Max(need)
	for i, region := range regions {
		if need[i] > least {
			needy = append(needy, region)
		}
	}
	return needy
}
