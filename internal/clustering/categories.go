package clustering

import (
	"cmp"
	"math"
	"slices"

	"gossipdex/pkg/ingest/prepare"
)

// MostValues bounds the memory of a column's Categories, beyond those that the model knows.
const MostValues = 10_000

// Categories sums up a column of text or codes in each cluster.
type Categories struct {
	// known are the model's, if it was learnt on this column. Any other column may be a mere name.
	known []string
	names []string
	codes map[string]int32
	// counts has, for each cluster, its number of vectors with each code, and sizes its number of all.
	counts []map[int32]int
	sizes  []int
	rows   int
	// overflowed says that some values went without a code.
	overflowed bool
}

// NewCategories starts one for k clusters.
func NewCategories(k int, known []string) *Categories {
	c := &Categories{known: known, codes: map[string]int32{}, counts: make([]map[int32]int, k), sizes: make([]int, k)}
	for _, name := range known {
		c.code(name)
	}
	return c
}

func (c *Categories) code(name string) (code int32, ok bool) {
	if code, ok = c.codes[name]; ok {
		return code, true
	}
	if len(c.names) == len(c.known)+MostValues {
		c.overflowed = true
		return 0, false
	}
	code = int32(len(c.names))
	c.codes[name] = code
	c.names = append(c.names, name)
	return code, true
}

// IsSpent reports whether the column has too many values to tell anything, whatever follows.
func (c *Categories) IsSpent() bool { return c.overflowed && c.known == nil }

// Add counts a batch's cells.
func (c *Categories) Add(cells prepare.Cells, members Members) {
	c.rows += cells.Len()
	// A cluster's cells are first counted by their codes in the batch, which takes no hashing.
	inBatch := make([]int, len(cells.Names))
	var met []int
	for _, cluster := range members {
		met = met[:0]
		for _, row := range cluster.Rows {
			local := cells.Codes.At(int(row))
			if inBatch[local] == 0 {
				met = append(met, local)
			}
			inBatch[local]++
		}
		if c.counts[cluster.Word] == nil {
			c.counts[cluster.Word] = map[int32]int{}
		}
		for _, local := range met {
			if code, ok := c.code(cells.Names[local]); ok {
				c.counts[cluster.Word][code] += inBatch[local]
			}
			inBatch[local] = 0
		}
		c.sizes[cluster.Word] += len(cluster.Rows)
	}
}

// Distinct is the number of values so far, up to the bound.
func (c *Categories) Distinct() int { return len(c.names) }

// Traits has one for each cluster. A column that the model does not use has none if its values are nearly all distinct.
func (c *Categories) Traits() []Trait {
	if c.IsSpent() || c.known == nil && prepare.AreDistinct(len(c.names), c.rows) {
		return nil
	}
	overall := make([]float64, len(c.names))
	total := 0
	for word, counts := range c.counts {
		total += c.sizes[word]
		for code, count := range counts {
			overall[code] += float64(count)
		}
	}
	var usual int32
	for code := range overall {
		overall[code] /= float64(total)
		if cmp.Or(cmp.Compare(overall[code], overall[usual]), cmp.Compare(c.names[usual], c.names[code])) > 0 {
			usual = int32(code)
		}
	}
	traits := make([]Trait, len(c.counts))
	for word := range traits {
		traits[word] = c.trait(word, overall, usual)
	}
	return traits
}

// trait weighs the values that a cluster has, and the usual one of the whole, which it may lack.
func (c *Categories) trait(word int, overall []float64, usual int32) Trait {
	if c.sizes[word] == 0 {
		return Trait{Within: math.NaN(), Overall: math.NaN()}
	}
	of := func(code int32) Trait {
		within := float64(c.counts[word][code]) / float64(c.sizes[word])
		return Trait{Value: c.names[code], Within: within, Overall: overall[code], Effect: cohensH(within, overall[code])}
	}
	candidates := []Trait{of(usual)}
	for code := range c.counts[word] {
		candidates = append(candidates, of(code))
	}
	best := func(by func(Trait) float64) Trait {
		return slices.MinFunc(candidates, func(a, b Trait) int { return cmp.Or(cmp.Compare(by(b), by(a)), cmp.Compare(a.Value, b.Value)) })
	}
	// What a cluster has says more than what it lacks, so a lack must be twice as large.
	t := best(func(t Trait) float64 { return max(t.Effect, -t.Effect/2) })
	t.Commonest = best(func(t Trait) float64 { return t.Within }).Value
	return t
}

// cohensH does not blow up for a rare category, as a difference in standard deviations would.
func cohensH(share, other float64) float64 {
	return 2 * (math.Asin(math.Sqrt(share)) - math.Asin(math.Sqrt(other)))
}
