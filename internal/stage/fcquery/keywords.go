package fcquery

import (
	"cmp"
	"slices"

	"gossipdex/internal/batch"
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
	Offset       = "offset"       // only if it is not 0
	TextColumns  = "text_columns" // only if the source has free text
)

// threshold is MinScore, or else 0, which every match by keywords passes.
func (o Options) threshold() float64 {
	if o.MinScore == nil {
		return 0
	}
	return *o.MinScore
}

// OneQuery is the table of a query that was typed. Its id is its words. Search adds its Any and Not from the options.
func OneQuery(words Words) table.Table {
	return table.Of(table.Meta{IDColumn: table.ID}, table.NewBatch(
		table.NewStrings(table.ID, []string{words.String()}),
		table.NewStringLists(table.Keywords, [][]string{words.All}),
	))
}

// Search answers each row of a table that has keywords. It tells progress how many are answered.
func Search(x Source, t table.Table, options Options, progress func(done int)) (Results, error) {
	t, err := fcindex.RequireKeywords(t, table.KindQueries, Any, Not)
	if err != nil {
		return Results{}, err
	}
	rows, err := t.ReadAll()
	if err != nil {
		return Results{}, err
	}
	criteriaOf := Words.folded
	if x.MayHoldText() {
		criteriaOf = Words.Criteria
	}
	queries, words, err := readQueries(t, rows, options, criteriaOf)
	if err != nil {
		return Results{}, err
	}
	found, err := x.Answer(queries, options, progress)
	if err != nil {
		return Results{}, err
	}
	rows = withIDsFirst(rows, t.Meta.IDColumn, Query, queryPrefix)
	required := table.NewStringLists(table.Keywords, batch.Map(words, func(w Words) []string { return w.All }))
	if len(t.Meta.TextColumns) == 0 && rows.Has(table.Keywords) {
		required = rows.Column(table.Keywords)
	}
	ours := table.NewBatch(rows.Column(Query), required, table.NewNumbers(BloomMatches, found.checked()))
	ours = ours.With(options.columns(len(queries))...).With(found.matchesColumn()).With(choiceColumns(words, rows)...)
	if options.Offset > 0 {
		ours = ours.With(table.NewNumbers(Offset, slices.Repeat([]int64{int64(options.Offset)}, len(queries))))
	}
	if len(found.TextColumns) > 0 {
		ours = ours.With(table.NewStringLists(TextColumns, slices.Repeat([][]string{found.TextColumns}, len(queries))))
	}
	asked := beside(ours, rows.Without(Query, table.Keywords, Any, Not).Columns(), queryPrefix, Offset, TextColumns)
	return found.results(options, found.describe(options, map[string]any{Exact: options.Exact}), asked, words...), nil
}

func readQueries(t table.Table, rows table.Batch, options Options, criteriaOf func(Words) freecore.Criteria) ([]freecore.Query, []Words, error) {
	ids, idsErr := ingest.IDs(t, rows)
	words, wordsErr := ReadWords(rows, t.Meta.TextColumns)
	if err := cmp.Or(idsErr, wordsErr); err != nil {
		return nil, nil, err
	}
	queries := make([]freecore.Query, len(words))
	for row := range words {
		w := &words[row]
		w.Any = slices.Concat(w.Any, options.Words.Any)
		w.Not = slices.Concat(w.Not, options.Words.Not)
		if err := w.Check(); err != nil {
			return nil, nil, rows.Errorf(row, "%w", err)
		}
		queries[row] = freecore.Query{Criteria: criteriaOf(*w), Top: options.depth(), Count: options.Count}
		queries[row].Conditions = freecore.Conditions{Exact: options.Exact, MinScore: options.threshold()}
		if options.ExcludeSelf {
			queries[row].Exclude = ids[row : row+1]
		}
	}
	return queries, words, nil
}

func (o Options) columns(rows int) []table.Column {
	return []table.Column{
		table.NewBools(Exact, slices.Repeat([]bool{o.Exact}, rows)),
		table.NewNumbers(Top, slices.Repeat([]int64{int64(o.Top)}, rows)),
		table.NewNumbers(MinScore, slices.Repeat([]float64{o.threshold()}, rows)),
		table.NewBools(ExcludeSelf, slices.Repeat([]bool{o.ExcludeSelf}, rows)),
	}
}
