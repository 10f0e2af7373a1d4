package fcquery

import (
	"slices"
	"strings"

	"gossipdex/internal/collection"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// The columns that results have beside table.Keywords when their queries were keywords. They let
// the search be checked from any format, also one that has no metadata.
const (
	BloomMatches = "bloom_matches"
	Exact        = "exact"
	Top          = "top"
	MinScore     = "min_score"
	ExcludeSelf  = "exclude_self"
)

// threshold is MinScore, or else 0, which every match by keywords passes.
func (o Options) threshold() float64 {
	if o.MinScore == nil {
		return 0
	}
	return *o.MinScore
}

// OneQuery is the table of a query that was typed. Its id is its words.
func OneQuery(words []string) table.Table {
	return table.Of(table.Meta{IDColumn: table.ID}, table.NewBatch(
		table.NewStrings(table.ID, []string{strings.Join(words, " ")}),
		table.NewStringLists(table.Keywords, [][]string{words}),
	))
}

// Search answers each row of a table that has keywords. It tells progress how many are answered.
func Search(x Source, t table.Table, options Options, progress func(done int)) (Results, error) {
	t, err := fcindex.RequireKeywords(t, table.KindQueries)
	if err != nil {
		return Results{}, err
	}
	rows, err := t.ReadAll()
	if err != nil {
		return Results{}, err
	}
	queries, err := readQueries(t, rows, options)
	if err != nil {
		return Results{}, err
	}
	found, err := x.Answer(queries, options, progress)
	if err != nil {
		return Results{}, err
	}
	rows = withIDsFirst(rows, t.Meta.IDColumn, Query, queryPrefix)
	ours := table.NewBatch(rows.Column(Query), rows.Column(table.Keywords), table.NewNumbers(BloomMatches, found.checked()))
	asked := beside(ours.With(options.columns(len(queries))...), rows.Without(Query, table.Keywords).Columns(), queryPrefix)
	return Results{found, found.describe(options, map[string]any{Exact: options.Exact}), asked}, nil
}

func readQueries(t table.Table, rows table.Batch, options Options) ([]freecore.Query, error) {
	ids, err := ingest.IDs(t, rows)
	if err != nil {
		return nil, err
	}
	sets, err := collection.ReadKeywords(rows)
	if err != nil {
		return nil, err
	}
	conditions := freecore.Conditions{Exact: options.Exact, MinScore: options.threshold()}
	queries := make([]freecore.Query, len(sets))
	for row, words := range sets {
		if len(words) == 0 {
			return nil, rows.Errorf(row, "%w", freecore.ErrEmptyQuery)
		}
		queries[row] = freecore.Query{Criteria: freecore.Criteria{Keywords: words, Conditions: conditions}, Top: options.Top}
		if options.ExcludeSelf {
			queries[row].Exclude = ids[row : row+1]
		}
	}
	return queries, nil
}

func (o Options) columns(rows int) []table.Column {
	return []table.Column{
		table.NewBools(Exact, slices.Repeat([]bool{o.Exact}, rows)),
		table.NewNumbers(Top, slices.Repeat([]int64{int64(o.Top)}, rows)),
		table.NewNumbers(MinScore, slices.Repeat([]float64{o.threshold()}, rows)),
		table.NewBools(ExcludeSelf, slices.Repeat([]bool{o.ExcludeSelf}, rows)),
	}
}
