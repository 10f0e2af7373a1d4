package descriptions

import (
	"fmt"
	"slices"
	"sort"

	"gossipdex/internal/random"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/table"
)

// Queries draws each query's length, then a description that is long enough, and then that many of
// its keywords, so every query has a match. Lengths that no description reaches are left out.
func Queries(descriptions []keywords.Set, count int, lengths Lengths, seed uint64) (table.Table, error) {
	descriptions = slices.Clone(descriptions)
	slices.SortStableFunc(descriptions, func(a, b keywords.Set) int { return len(b) - len(a) })
	if len(descriptions) == 0 || len(descriptions[0]) < lengths.Fewest {
		return table.Table{}, fmt.Errorf("no document has %d keywords", lengths.Fewest)
	}
	most := min(lengths.Most, len(descriptions[0]))
	rng := random.New(seed, "queries", 0)
	queries := make([][]string, count)
	for i := range queries {
		length := lengths.Fewest + rng.IntN(most-lengths.Fewest+1)
		longEnough := sort.Search(len(descriptions), func(j int) bool { return len(descriptions[j]) < length })
		source := descriptions[rng.IntN(longEnough)]
		for _, j := range rng.Perm(len(source))[:length] {
			queries[i] = append(queries[i], source[j])
		}
	}
	settings := map[string]any{"min_keywords": lengths.Fewest, "max_keywords": most, "queries_seed": seed}
	return table.Of(meta(table.KindQueries, "queries", settings), rows("q", 0, queries)), nil
}
