package fcquery

import (
	"cmp"
	"math/bits"

	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// DefaultRecall misses little, and still spares most cells.
const DefaultRecall = 0.99

// Probe answers each row of a table of vectors from an index of vectors. No network takes part. With words it scores
// every vector, as their matches may lie in any cell.
func Probe(index *collection.VectorFile, find collection.Finder, asked table.Table, options Options) (Results, error) {
	metric, err := index.Metric(options.Metric)
	if err != nil {
		return Results{}, err
	}
	queries, err := collection.Open(asked, index.Locate(find))
	if err != nil {
		return Results{}, err
	}
	_, verifyErr := queries.Form().Verified(options.Verify)
	if err := cmp.Or(collection.Form{VectorType: index.Table.VectorType(index.Dim())}.Accept(queries.Form()), verifyErr); err != nil {
		return Results{}, err
	}
	kept := search.Options{Metric: metric, Top: options.depth(), MinScore: options.MinScore}
	kept.Skip, err = skipping(index, queries, options)
	if err != nil {
		return Results{}, err
	}
	if options.Words.Criteria().HasKeywords() {
		options.Recall = 1
	}
	var answers []search.Found
	if len(queries.IDs) > 0 {
		answers, err = index.Search(queries.Vectors.Joined(), kept, options.Recall)
	}
	if err != nil {
		return Results{}, index.Explain(err)
	}
	found, err := collectFrom(index, answers)
	if err != nil {
		return Results{}, err
	}
	meta := found.describe(options, map[string]any{"metric": metric, "asked_recall": options.Recall}, queries.Table.Meta)
	rows := found.scoredQueries(queries.Rows.Without(collection.CellsColumn), queries.Table.Meta.IDColumn)
	return found.results(options, meta, rows, options.Words), nil
}

// skipping gives the search.Options.Skip that options ask for, if any.
func skipping(index *collection.VectorFile, queries *collection.Collection, options Options) (func(query, row int) bool, error) {
	if !options.ExcludeSelf && !options.Words.Criteria().HasKeywords() {
		return nil, nil
	}
	described, err := index.Described()
	if err != nil {
		return nil, err
	}
	return options.skipping(queries, described)
}

// collectFrom reads the rows that matched.
func collectFrom(index *collection.VectorFile, answers []search.Found) (Found, error) {
	meta := index.Table.Meta
	found := Found{TextColumns: meta.TextColumns, indexes: []table.Meta{meta}, signatures: index.Rows()}
	found.Answers = batch.Map(answers, func(f search.Found) Answer {
		a := answerOf(f.Matches)
		a.Checked = f.Scored
		return a
	})
	rows, err := index.Take(renumber(found.Answers, index.Rows()))
	if err != nil {
		return Found{}, err
	}
	found.Documents = withIDsFirst(rows, meta.IDColumn, table.ID, documentPrefix)
	return found, nil
}

// renumber lists the rows that matched, rising, and turns each answer's rows into their places in that list.
func renumber(answers []Answer, rows int) (matched []int) {
	const perSet = 64
	sets := make([]uint64, rows/perSet+1)
	for _, a := range answers {
		for _, row := range a.Rows {
			sets[row/perSet] |= 1 << (row % perSet)
		}
	}
	before := make([]int, len(sets))
	for i, set := range sets {
		before[i] = len(matched)
		for ; set != 0; set &= set - 1 {
			matched = append(matched, i*perSet+bits.TrailingZeros64(set))
		}
	}
	for _, a := range answers {
		for i, row := range a.Rows {
			a.Rows[i] = before[row/perSet] + bits.OnesCount64(sets[row/perSet]&(1<<(row%perSet)-1))
		}
	}
	return matched
}
