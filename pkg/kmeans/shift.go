package kmeans

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gossipdex/pkg/vec"
)

// splitReach is how far the halves of a split word move, as a share of the cell's radius. Any small
// step gives the same two cells; this one survives rounding far from the origin.
const splitReach = 0.25

// Split moves word spare beside word full, whose cell has the given mean squared radius: they become
// μ + η and μ − η. Equal streams give equal directions, so nodes that split separately agree.
func Split(words vec.Matrix, full, spare int, squaredRadius float64, rng *rand.Rand) {
	from, to := words.Row(full), words.Row(spare)
	step := splitReach * math.Sqrt(squaredRadius/float64(words.Dim))
	for i := range from {
		eta := float32(step * rng.NormFloat64())
		from[i], to[i] = from[i]-eta, from[i]+eta
	}
}

// splittable lists the cells that have some error, greatest score first.
func splittable(c Cells, score []float64) []int {
	var cells []int
	for word, distortion := range c.Distortion {
		if distortion > 0 && c.Count[word] > 1 {
			cells = append(cells, word)
		}
	}
	slices.SortStableFunc(cells, func(a, b int) int { return cmp.Compare(score[b], score[a]) })
	return cells
}

// sprawl is each cell's error beyond twice what is usual for so many vectors.
func sprawl(c Cells) []float64 {
	vectors, distortion := c.Totals()
	excess := make([]float64, len(c.Count))
	for word, count := range c.Count {
		excess[word] = max(0, c.Distortion[word]-2*count*distortion/vectors)
	}
	return excess
}

// Refill returns the means, with the words of empty cells moved into the cells of greatest error.
func Refill(c Cells, rng *rand.Rand) (words vec.Matrix, changed bool) {
	if !slices.Contains(c.Count, 0) {
		return c.Means(), false
	}
	words = c.Clone().Means()
	full := splittable(c, c.Distortion)
	for spare, count := range c.Count {
		if count == 0 && len(full) > 0 {
			Split(words, full[0], spare, c.Distortion[full[0]]/c.Count[full[0]], rng)
			full, changed = full[1:], true
		}
	}
	return words, changed
}

// swell returns the means and up to extra more words, split from cells of great need. Chance has
// a say in which, so that a breath that failed is not tried again.
func swell(c Cells, need []float64, extra int, rng *rand.Rand) vec.Matrix {
	score := make([]float64, len(c.Count))
	for word := range score {
		score[word] = need[word] * (0.5 + rng.Float64())
	}
	full := splittable(c, score)
	full = full[:min(extra, len(full))]
	words := c.Means()
	words.Floats = slices.Concat(words.Floats, make([]float32, len(full)*words.Dim))
	for i, word := range full {
		Split(words, word, len(c.Count)+i, c.Distortion[word]/c.Count[word], rng)
	}
	return words
}
