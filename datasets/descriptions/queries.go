package descriptions

import (
	"fmt"
	"slices"
	"sort"

	"gossipdex/internal/batch"
	"gossipdex/internal/random"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/table"
)

// Workload says which queries to draw.
type Workload struct {
	Count   int
	Lengths Lengths
	// Any and Not are the most keywords that a query has in those columns. If both are 0, it has neither.
	Any, Not int
}

// Queries draws each query's length, then a description that is long enough, and then that many of
// its keywords. That description matches the query. Lengths that no description reaches are left out.
func Queries(descriptions []keywords.Set, w Workload, seed uint64) (table.Table, error) {
	descriptions = batch.Map(descriptions, keywords.Set.Unmarked)
	slices.SortStableFunc(descriptions, func(a, b keywords.Set) int { return len(b) - len(a) })
	lengths := w.Lengths
	if len(descriptions) == 0 || len(descriptions[0]) < lengths.Fewest {
		return table.Table{}, fmt.Errorf("no document has %d keywords", lengths.Fewest)
	}
	most := min(lengths.Most, len(descriptions[0]))
	rng := random.New(seed, "queries", 0)
	queries, sources := make([][]string, w.Count), make([]keywords.Set, w.Count)
	for i := range queries {
		length := lengths.Fewest + rng.IntN(most-lengths.Fewest+1)
		longEnough := sort.Search(len(descriptions), func(j int) bool { return len(descriptions[j]) < length })
		sources[i] = descriptions[rng.IntN(longEnough)]
		for _, j := range rng.Perm(len(sources[i]))[:length] {
			queries[i] = append(queries[i], sources[i][j])
		}
	}
	settings := map[string]any{"min_keywords": lengths.Fewest, "max_keywords": most, "queries_seed": seed}
	var choices []table.Column
	if w.Any > 0 || w.Not > 0 {
		settings["max_any"], settings["max_not"] = w.Any, w.Not
		choices = newMixer(descriptions, seed).mix(queries, sources, w)
	}
	return table.Of(meta(table.KindQueries, "queries", settings), rows("q", 0, queries).With(choices...)), nil
}
