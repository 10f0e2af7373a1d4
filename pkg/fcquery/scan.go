package fcquery

import (
	"slices"

	"gossipdex/pkg/fcindex"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/search"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
)

// Scan ranks a whole collection of signatures for each query. No network takes part, so it costs no message.
func Scan(collection, queries *search.Collection, options LikeOptions, progress func(done int)) (Results, error) {
	if err := collection.Accept(queries); err != nil {
		return Results{}, err
	}
	metric, err := collection.Metric(options.Metric)
	if err != nil {
		return Results{}, err
	}
	lacks, err := lackKeywords(collection, options.Keywords)
	if err != nil {
		return Results{}, err
	}
	scan := search.Options{Metric: metric, Top: options.Top, MinScore: options.MinScore, Skip: func(query, row int) bool {
		return lacks[row] || options.ExcludeSelf && queries.IDs[query] == collection.IDs[row]
	}}
	answers := make([]answer, len(queries.IDs))
	for row, matches := range collection.SearchRows(queries, nil, scan) {
		answers[row] = scanned(matches)
		progress(row + 1)
	}
	return Results{
		meta:       options.resultsMeta(map[string]any{"metric": metric}, queries.Table.Meta, collection.Table.Meta),
		queries:    withIDsFirst(queries.Rows.Without(signature.CellsColumn), queries.Table.Meta.IDColumn, Query, queryPrefix),
		collection: withIDsFirst(collection.Rows.Without(signature.CellsColumn), collection.Table.Meta.IDColumn, table.ID, documentPrefix),
		answers:    answers,
	}, nil
}

// lackKeywords says of each row whether it lacks any of some words.
func lackKeywords(collection *search.Collection, words keywords.Set) ([]bool, error) {
	lacks := make([]bool, len(collection.IDs))
	if len(words) == 0 {
		return lacks, nil
	}
	if !collection.Rows.Has(table.Keywords) {
		return nil, collection.Table.Errorf("it has no %s for words to match (extract --tags attaches those)", table.Keywords)
	}
	descriptions, err := fcindex.ReadKeywords(collection.Rows)
	for row, description := range descriptions {
		lacks[row] = slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(description, word) })
	}
	return lacks, err
}

func scanned(matches []search.Match) answer {
	a := answer{rows: make([]int, len(matches)), scores: make([]float64, len(matches)), complete: true}
	for i, match := range matches {
		a.rows[i], a.scores[i] = match.Row, float64(match.Score)
	}
	return a
}
