package columns

import (
	"fmt"
	"iter"
	"math"

	"gossipdex/pkg/ingest/prepare"
)

// Shard is the rows of one node, in pieces.
type Shard []prepare.Rows

// numbers yields those of a column that can be measured.
func (s Shard) numbers(column string) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for _, rows := range s {
			for _, x := range rows[column].Numbers() {
				if math.Abs(x) <= largest && !yield(x) {
					return
				}
			}
		}
	}
}

// Counts says how many rows have each name in a column.
func (s Shard) Counts(column string) map[string]int {
	counts := map[string]int{}
	for _, rows := range s {
		rows[column].Count(counts)
	}
	return counts
}

// Rows is their number.
func (s Shard) Rows() (count int) {
	for _, rows := range s {
		count += rows.Len()
	}
	return count
}

// Unnamed tells of each category in which many rows have a value that a recipe lacks.
func (s Shard) Unnamed(recipe *prepare.Recipe) (remarks []string) {
	const many = 0.01
	for _, c := range recipe.Columns {
		if !c.IsCategory() {
			continue
		}
		counts, named := s.Counts(c.Name), 0
		for _, name := range c.Categories {
			named += counts[name]
		}
		if share := 1 - float64(named)/float64(s.Rows()); share >= many {
			remarks = append(remarks, fmt.Sprintf("in %q, %.0f%% of the rows have values too rare to be named privately, which count as no category", c.Name, 100*share))
		}
	}
	return remarks
}
