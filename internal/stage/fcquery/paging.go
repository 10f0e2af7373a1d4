package fcquery

import (
	"fmt"
	"math"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/table"
)

// Matches is the column of how many matches a query has, before Top and Offset. It is null where that is not known.
const Matches = "matches"

// depth is how many of the best matches a source must find for the page that is asked for, or 0 for all.
func (o Options) depth() int {
	if o.Top == 0 {
		return 0
	}
	return int(min(int64(o.Top)+int64(o.Offset), math.MaxInt32))
}

// skip drops so many of each query's best matches.
func (f *Found) skip(offset int) {
	for i := range f.Answers {
		a := &f.Answers[i]
		a.skipped = min(offset, len(a.Rows))
		a.Rows = a.Rows[a.skipped:]
		a.Scores = a.Scores[a.skipped:]
		a.Checks = a.Checks[min(a.skipped, len(a.Checks)):]
	}
}

func (a Answer) foundNothing() bool { return a.skipped+len(a.Rows) == 0 }

func (f Found) matchesColumn() table.Column {
	totals := batch.Map(f.Answers, func(a Answer) int64 { return int64(a.Total) })
	return table.NewNumbers(Matches, totals).WithNulls(batch.Map(f.Answers, func(a Answer) bool { return a.IsCounted }))
}

// countMatches says how many matches are shown, and of how many if that is known.
func (f Found) countMatches() string {
	var shown, total int
	for _, a := range f.Answers {
		shown += len(a.Rows)
		total += a.Total
	}
	if shown == total || slices.ContainsFunc(f.Answers, func(a Answer) bool { return !a.IsCounted }) {
		return table.Counted(shown, "match", "matches")
	}
	return fmt.Sprintf("%d of %s", shown, table.Counted(total, "match", "matches"))
}
