package fcquery

import (
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// Like ranks a whole collection of signatures for each query. No network takes part, so it costs
// no message. An empty metric means the collection's own.
func Like(collection, queries *search.Collection, metric search.Metric, options Options) (Results, error) {
	if err := collection.Accept(queries); err != nil {
		return Results{}, err
	}
	metric, err := collection.Metric(metric)
	if err != nil {
		return Results{}, err
	}
	scan := search.Options{Metric: metric, Top: options.Top, MinScore: options.MinScore}
	if options.ExcludeSelf {
		scan.Skip = func(query, row int) bool { return queries.IDs[query] == collection.IDs[row] }
	}
	var answers []answer
	for _, matches := range collection.SearchRows(queries, nil, scan) {
		answers = append(answers, scanned(matches))
	}
	return Results{
		meta:       options.resultsMeta(map[string]any{"metric": metric}, queries.Table.Meta, collection.Table.Meta),
		queries:    withIDsFirst(queries.Rows, queries.Table.Meta.IDColumn, Query, queryPrefix),
		collection: withIDsFirst(collection.Rows, collection.Table.Meta.IDColumn, table.ID, documentPrefix),
		answers:    answers,
	}, nil
}

func scanned(matches []search.Match) answer {
	a := answer{rows: make([]int, len(matches)), scores: make([]float64, len(matches)), complete: true}
	for i, match := range matches {
		a.rows[i], a.scores[i] = match.Row, float64(match.Score)
	}
	return a
}
