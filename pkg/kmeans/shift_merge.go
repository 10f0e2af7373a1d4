package kmeans

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gossipdex/internal/parallel"
	"gossipdex/internal/random"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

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
		pairs = disjoint(pairs[:min(len(pairs), 2*surplus)], len(c.Count))
		var dropped []int
		for _, p := range pairs[:min(len(pairs), surplus)] {
			c.AddCell(p.kept, c.Count[p.dropped], c.Means().Row(p.dropped), c.Distortion[p.dropped]+p.cost)
			dropped = append(dropped, p.dropped)
		}
		slices.Sort(dropped)
		for _, word := range slices.Backward(dropped) {
			c = c.without(word)
		}
	}
	return c
}

// disjoint keeps the pairs that share no cell with one kept before.
func disjoint(pairs []pair, cells int) (kept []pair) {
	isTaken := make([]bool, cells)
	for _, p := range pairs {
		if !isTaken[p.kept] && !isTaken[p.dropped] {
			isTaken[p.kept], isTaken[p.dropped] = true, true
			kept = append(kept, p)
		}
	}
	return kept
}

// without drops a cell by moving the last into its place, so that all others keep their index.
func (c Cells) without(word int) Cells {
	last, means := len(c.Count)-1, c.Means()
	c.Count[word], c.Distortion[word] = c.Count[last], c.Distortion[last]
	copy(means.Row(word), means.Row(last))
	return Cells{Count: c.Count[:last], Mean: c.Mean[:last*means.Dim], Distortion: c.Distortion[:last]}
}

// To compare all pairs would take time in K². So the cells are halved again and again into
// neighbourhoods, in a few random ways, and compared only within those. The cheapest pairs are the
// least likely to be parted every time.
const neighbourhoodCells, neighbourhoodTries = 96, 3

// cheapestPartners pairs each of two or more cells with its cheapest partner, and sorts the pairs by cost.
func cheapestPartners(c Cells) []pair {
	pairs := slices.Repeat([]pair{{cost: math.Inf(1)}}, len(c.Count))
	cells := c.Sparse().Word
	if len(cells) <= neighbourhoodCells*neighbourhoodTries {
		c.comparePairs(pairs, cells)
	} else {
		rng := random.New(0, "neighbourhoods", len(cells))
		for range neighbourhoodTries {
			near := neighbourhoods(c.Means(), cells, rng)
			parallel.For(len(near), func(_, i int) { c.comparePairs(pairs, near[i]) })
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.cost, b.cost) })
	return pairs
}

// comparePairs gives each of some cells any cheaper partner that it has among them.
func (c Cells) comparePairs(cheapest []pair, cells []int32) {
	means := c.Means()
	for i := range cells {
		for j := range i {
			a, b := int(min(cells[i], cells[j])), int(max(cells[i], cells[j]))
			cost := c.Count[a] * c.Count[b] * float64(kernel.SquaredDistance(means.Row(a), means.Row(b)))
			if cost > 0 {
				cost /= c.Count[a] + c.Count[b]
			}
			for _, cell := range [...]int{a, b} {
				if cost < cheapest[cell].cost {
					cheapest[cell] = pair{a, b, cost}
				}
			}
		}
	}
}

// neighbourhoods reorders some rows, and cuts them up. Each cut is across the line through two of them.
func neighbourhoods(points vec.Matrix, rows []int32, rng *rand.Rand) (parts [][]int32) {
	side := make([]float32, points.Rows())
	var halve func(rows []int32)
	halve = func(rows []int32) {
		if len(rows) <= neighbourhoodCells {
			parts = append(parts, rows)
			return
		}
		half := len(rows) / 2
		from, to := points.Row(int(rows[rng.IntN(half)])), points.Row(int(rows[half+rng.IntN(half)]))
		for _, row := range rows {
			side[row] = kernel.SquaredDistance(points.Row(int(row)), from) - kernel.SquaredDistance(points.Row(int(row)), to)
		}
		slices.SortFunc(rows, func(a, b int32) int { return cmp.Compare(side[a], side[b]) })
		halve(rows[:half])
		halve(rows[half:])
	}
	halve(rows)
	return parts
}
