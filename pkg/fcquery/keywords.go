package fcquery

import (
	"slices"
	"strings"

	"gossipdex/pkg/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/parallel"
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

// KeywordOptions are the settings of a search by keywords.
type KeywordOptions struct {
	Options
	Exact bool
	Crash float64 // the share of each network's nodes that are down
	Seed  uint64  // of those nodes, and of the node at which each query starts
}

// threshold is MinScore, or else 0, which every match by keywords passes.
func (o KeywordOptions) threshold() float64 {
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

// Search answers each row of a table that has keywords, on all cores. It tells progress how many are answered.
func (x Indexes) Search(t table.Table, options KeywordOptions, progress func(done int)) (Results, error) {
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
	networks := x.networks(options)
	found, err := answerAll(len(queries), progress, func(i int) (merged, error) { return x.ask(networks, queries[i], options.Seed, i) })
	if err != nil {
		return Results{}, err
	}
	collection, answers, err := x.collect(found)
	if err != nil {
		return Results{}, err
	}
	bloomMatches := make([]int64, len(found))
	for i, f := range found {
		bloomMatches[i] = f.bloomMatches
	}
	rows = withIDsFirst(rows, t.Meta.IDColumn, Query, queryPrefix)
	ours := table.NewBatch(rows.Column(Query), rows.Column(table.Keywords), table.NewNumbers(BloomMatches, bloomMatches))
	described := beside(ours.With(options.columns(len(queries))...), rows.Without(Query, table.Keywords).Columns(), queryPrefix)
	return Results{meta: x.resultsMeta(options), queries: described, collection: collection, answers: answers}, nil
}

func readQueries(t table.Table, rows table.Batch, options KeywordOptions) ([]freecore.Query, error) {
	ids, err := ingest.IDs(t, rows)
	if err != nil {
		return nil, err
	}
	sets, err := fcindex.ReadKeywords(rows)
	if err != nil {
		return nil, err
	}
	terms := freecore.Terms{Exact: options.Exact, MinScore: options.threshold()}
	queries := make([]freecore.Query, len(sets))
	for row, words := range sets {
		if len(words) == 0 {
			return nil, rows.Errorf(row, "%w", freecore.ErrEmptyQuery)
		}
		queries[row] = freecore.Query{Criteria: freecore.Criteria{Keywords: words, Terms: terms}, Top: options.Top}
		if options.ExcludeSelf {
			queries[row].Exclude = ids[row : row+1]
		}
	}
	return queries, nil
}

// answerAll calls ask on each number below count, on all cores.
func answerAll(count int, progress func(done int), ask func(int) (merged, error)) ([]merged, error) {
	numbers := func(yield func(int, error) bool) {
		for i := range count {
			if !yield(i, nil) {
				return
			}
		}
	}
	answers := make([]merged, 0, count)
	for a, err := range parallel.Map(numbers, 16*parallel.Workers(), ask) {
		if err != nil {
			return nil, err
		}
		answers = append(answers, a)
		progress(len(answers))
	}
	return answers, nil
}

func (o KeywordOptions) columns(rows int) []table.Column {
	return []table.Column{
		table.NewBools(Exact, slices.Repeat([]bool{o.Exact}, rows)),
		table.NewNumbers(Top, slices.Repeat([]int64{int64(o.Top)}, rows)),
		table.NewNumbers(MinScore, slices.Repeat([]float64{o.threshold()}, rows)),
		table.NewBools(ExcludeSelf, slices.Repeat([]bool{o.ExcludeSelf}, rows)),
	}
}

func (x Indexes) resultsMeta(o KeywordOptions) table.Meta {
	var sources []table.Meta
	for _, index := range x {
		sources = append(sources, index.Meta())
	}
	return o.resultsMeta(map[string]any{Exact: o.Exact, "crash": o.Crash, "query_seed": o.Seed}, sources...)
}
