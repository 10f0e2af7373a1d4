package fcquery_test

import (
	"os"
	"slices"
	"testing"

	"gossipdex/datasets/descriptions"
	"gossipdex/internal/batch"
	"gossipdex/internal/stage/evaluate"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMixedQueriesOnCiteULikeEqualAScanInFewHops(t *testing.T) {
	const path = "../../../../shared/data/citeulike.jsonl"
	if _, err := os.Stat(path); err != nil || testing.Short() {
		t.Skipf("needs the citeulike-t tags at %s, and no -short", path)
	}
	articles := func() table.Table { return must(ingest.Open([]string{path}, nil, ingest.Options{Keywords: true})) }
	settings := fcindex.DefaultSettings
	settings.Nodes, settings.Seed = 1000, 1
	draft := must(fcindex.Build(articles(), settings, func(int) {}))
	index := must(fcindex.Open(must(must(draft.Table()).ReadSeekable())))
	workload := descriptions.Workload{Count: 1000, Lengths: descriptions.Lengths{Fewest: 1, Most: 3}, Any: 4, Not: 2}
	queries := must(descriptions.Queries(draft.Documents.Keywords, workload, 1))
	results := must(fcquery.Search(fcquery.Indexes{index}, queries, fcquery.Options{Count: true, Seed: 1}, func(int) {}))

	figures := must(must(evaluate.Precision(results.Table(), articles())).Table(nil).ReadAll())
	if identical := must(table.Numbers[float64](figures.Column("identical")))[0]; identical != 1 {
		t.Errorf("%g of the answers have the scan's ids, order, scores and total", identical)
	}
	if slices.ContainsFunc(results.Answers, func(a fcquery.Answer) bool { return !a.IsCounted || a.Total == 0 }) {
		t.Error("a query has no total, or no match")
	}
	if most := slices.Max(batch.Map(results.Answers, func(a fcquery.Answer) int64 { return a.Cost.Hops })); most > 12 {
		t.Errorf("a query takes %d hops", most)
	}
}
