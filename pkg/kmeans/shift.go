package kmeans

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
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

// swell returns the means and up to extra more words, split from cells of great error. Chance has
// a say in which, so that a breath that failed is not tried again.
func swell(c Cells, extra int, rng *rand.Rand) vec.Matrix {
	score := make([]float64, len(c.Count))
	for word, distortion := range c.Distortion {
		score[word] = distortion * (0.5 + rng.Float64())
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

// pair is two cells and the error that merging them adds (Ward, 1963): n·m/(n+m) · |μ − ν|².
type pair struct {
	kept, dropped int
	cost          float64
}

// MergeDown merges the cheapest pairs of cells until at most k are left. The distortions must be
// about the means. It uses up c.
func MergeDown(c Cells, k int) Cells {
	for len(c.Count) > k {
		pairs := cheapestPartners(c)
		// Only pairs as cheap as those needed: a dearer one may be undercut after these merges.
		surplus := len(c.Count) - k
		pairs = pairs[:min(len(pairs), 2*surplus)]
		touched, dropped := map[int]bool{}, []int(nil)
		for _, p := range pairs {
			if len(dropped) < surplus && !touched[p.kept] && !touched[p.dropped] {
				c.AddCell(p.kept, c.Count[p.dropped], c.Means().Row(p.dropped), c.Distortion[p.dropped]+p.cost)
				touched[p.kept], touched[p.dropped] = true, true
				dropped = append(dropped, p.dropped)
			}
		}
		slices.Sort(dropped)
		for _, word := range slices.Backward(dropped) {
			c = c.without(word)
		}
	}
	return c
}

// cheapestPartners pairs each cell with its cheapest partner, and sorts the pairs by cost.
func cheapestPartners(c Cells) []pair {
	means := c.Means()
	pairs := make([]pair, len(c.Count))
	parallel.For(len(pairs), func(_, a int) {
		pairs[a].cost = math.Inf(1)
		for b := range pairs {
			cost := c.Count[a] * c.Count[b] * float64(kernel.SquaredDistance(means.Row(a), means.Row(b)))
			if cost > 0 {
				cost /= c.Count[a] + c.Count[b]
			}
			if b != a && cost < pairs[a].cost {
				pairs[a] = pair{min(a, b), max(a, b), cost}
			}
		}
	})
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.cost, b.cost) })
	return pairs
}

// without drops a cell by moving the last into its place, so that all others keep their index.
func (c Cells) without(word int) Cells {
	last, means := len(c.Count)-1, c.Means()
	c.Count[word], c.Distortion[word] = c.Count[last], c.Distortion[last]
	copy(means.Row(word), means.Row(last))
	return Cells{Count: c.Count[:last], Mean: c.Mean[:last*means.Dim], Distortion: c.Distortion[:last]}
}
