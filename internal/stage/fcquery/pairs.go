package fcquery

import (
	"fmt"
	"slices"

	"gossipdex/pkg/table"
)

// The columns that a table of pairs has beside Query and table.ID.
const (
	Rank  = "rank" // from 1
	Score = "score"
)

// KindPairs is the kind of table that has a row for each match.
const KindPairs table.Kind = "pairs"

// Pairs has a row for each match, with all the columns of what matched.
func (r Results) Pairs() table.Table {
	r.meta.IDColumn = ""
	return r.layOut(KindPairs, r.pairs)
}

func (r Results) pairs(first int, answers []answer) table.Batch {
	var queries, rows []int
	var ranks []int64
	var scores []float64
	for i, a := range answers {
		rows, scores = append(rows, a.rows...), append(scores, a.scores...)
		for rank := range a.rows {
			queries, ranks = append(queries, first+i), append(ranks, int64(rank+1))
		}
	}
	matched := r.collection.Take(rows).Columns()
	ours := table.NewBatch(r.queries.Column(Query).Take(queries), matched[0], table.NewNumbers(Rank, ranks), table.NewNumbers(Score, scores))
	return beside(ours, matched[1:], documentPrefix)
}

// Listing is Pairs cut down to what a person reads at a terminal.
func (r Results) Listing() table.Table {
	shown := []string{Query, Rank, Score, table.ID}
	if len(r.answers) == 1 {
		shown = shown[1:]
	}
	if r.namesPublishers {
		shown = append(shown, Publisher)
	}
	// Whichever comes first says most about a match, and the last column may run long.
	telling := []string{table.Content, table.Keywords, table.Label}
	if i := slices.IndexFunc(telling, r.collection.Has); i >= 0 {
		shown = append(shown, telling[i])
	}
	return r.layOut(KindPairs, func(first int, answers []answer) table.Batch {
		return table.NewBatch(r.pairs(first, answers).Select(shown...)...)
	})
}

// Summary says in a line what a listing leaves out: the queries that found nothing, and the cost.
func (r Results) Summary() string {
	var matches, unanswered, hops, messages, bytes int64
	for _, a := range r.answers {
		if matches += int64(len(a.rows)); len(a.rows) == 0 {
			unanswered++
		}
		hops, messages, bytes = hops+a.cost.Hops, messages+a.cost.Messages, bytes+a.cost.Bytes
	}
	queries := int64(len(r.answers))
	summary, each := count(matches, "match", "matches"), ""
	if queries != 1 {
		summary, each = fmt.Sprintf("%s for %d queries, %d with none", summary, queries, unanswered), " a query"
	}
	if messages == 0 {
		return summary
	}
	return fmt.Sprintf("%s; %s, %s and %s%s", summary,
		count(hops/queries, "hop", "hops"), count(messages/queries, "message", "messages"), size(bytes/queries), each)
}

func size(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

func count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
