package columns

import (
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

// counts says how many rows have each name in a column.
func (s Shard) counts(column string) map[string]int {
	counts := map[string]int{}
	for _, rows := range s {
		rows[column].Count(counts)
	}
	return counts
}

// rows is their number.
func (s Shard) rows() (count int) {
	for _, rows := range s {
		count += rows.Len()
	}
	return count
}
