package clustering

import (
	"math"

	"gossipdex/pkg/ingest/prepare"
)

// Numbers sums up a column of numbers in each cluster. It leaves out those that are missing or infinite.
type Numbers struct {
	counts, sums []float64
	// The spread is summed about the first number, as that of a Unix time would cancel about 0.
	first, gaps, squares float64
	hasFirst             bool
}

// NewNumbers starts one for k clusters.
func NewNumbers(k int) *Numbers {
	return &Numbers{counts: make([]float64, k), sums: make([]float64, k)}
}

// Add counts a batch's cells.
func (n *Numbers) Add(cells prepare.Cells, members Members) {
	values := cells.Numbers()
	for _, cluster := range members {
		var count, sum, gaps, squares float64
		for _, row := range cluster.Rows {
			x := values[row]
			if !(math.Abs(x) <= math.MaxFloat64) {
				continue
			}
			if !n.hasFirst {
				n.first, n.hasFirst = x, true
			}
			count++
			sum += x
			gaps += x - n.first
			squares += (x - n.first) * (x - n.first)
		}
		n.counts[cluster.Word] += count
		n.sums[cluster.Word] += sum
		n.gaps += gaps
		n.squares += squares
	}
}

// Traits has one for each cluster.
func (n *Numbers) Traits() []Trait {
	var count, sum float64
	for word := range n.counts {
		count += n.counts[word]
		sum += n.sums[word]
	}
	deviation := math.Sqrt((n.squares - n.gaps*n.gaps/count) / count)
	traits := make([]Trait, len(n.counts))
	for word := range traits {
		t := Trait{Within: n.sums[word] / n.counts[word], Overall: sum / count}
		const rounding = 1e-14 // a spread below this share of the mean is none
		if deviation > rounding*math.Abs(t.Overall) && n.counts[word] > 0 {
			t.Effect = (t.Within - t.Overall) / deviation
		}
		traits[word] = t
	}
	return traits
}
