package fcquery

import (
	"fmt"
	"slices"

	"gossipdex/pkg/table"
)

// The columns that a table of pairs has beside Query and table.ID.
const (
	Rank      = "rank" // from 1
	Score     = "score"
	Publisher = "publisher" // on a real network
)

// KindPairs is the kind of table that has a row for each match.
const KindPairs table.Kind = "pairs"

// Pairs has a row for each match, with all the columns of what matched.
func (r Results) Pairs() table.Table {
	r.meta.IDColumn = ""
	return r.layOut(KindPairs, r.pairs)
}

func (r Results) pairs(first int, answers []Answer) table.Batch {
	var queries, rows []int
	var ranks []int64
	var scores []float64
	for i, a := range answers {
		rows = append(rows, a.Rows...)
		scores = append(scores, a.Scores...)
		for rank := range a.Rows {
			queries = append(queries, first+i)
			ranks = append(ranks, int64(a.skipped+rank+1))
		}
	}
	matched := r.Documents.Take(rows).Columns()
	ours := table.NewBatch(r.queries.Column(Query).Take(queries), matched[0], table.NewNumbers(Rank, ranks), table.NewNumbers(Score, scores))
	ours = ours.With(r.checkColumns(answers)...)
	if r.Thumbnails != nil {
		ours = ours.With(r.Thumbnails(rows))
	}
	return beside(ours, matched[1:], documentPrefix)
}

// listedColumns are the columns of which a listing shows the first that there is, unless there is free text.
var listedColumns = []string{table.Content, table.Keywords, table.Label}

// Listing is Pairs cut down to what a person reads at a terminal.
func (r Results) Listing() table.Table {
	shown := []string{Query, Rank, Score, table.ID}
	if len(r.Answers) == 1 {
		shown = shown[1:]
	}
	if r.verified > 0 {
		shown = slices.Insert(shown, len(shown)-1, Inliers)
	}
	if r.hasPublishers {
		shown = append(shown, Publisher)
	}
	// The last column may run long.
	last := slices.DeleteFunc(slices.Concat(r.TextColumns, listedColumns), func(name string) bool { return slices.Contains(shown, name) })
	if i := slices.IndexFunc(last, r.Documents.Has); i >= 0 {
		shown = append(shown, last[i])
	}
	return r.layOut(KindPairs, func(first int, answers []Answer) table.Batch {
		return table.NewBatch(r.pairs(first, answers).Select(shown...)...)
	})
}

// Summary says in a line what a listing leaves out: the other matches, the queries that found nothing, and the cost.
func (r Results) Summary() string {
	var unanswered, hops, messages, bytes int64
	for _, a := range r.Answers {
		if a.foundNothing() {
			unanswered++
		}
		hops += a.Cost.Hops
		messages += a.Cost.Messages
		bytes += a.Cost.Bytes
	}
	queries := int64(len(r.Answers))
	summary, each := r.countMatches(), ""
	if queries != 1 {
		summary += fmt.Sprintf(" for %d queries, %d with none", queries, unanswered)
		each = " a query"
	}
	if messages == 0 {
		return summary
	}
	return fmt.Sprintf("%s; %s, %s and %s%s", summary,
		table.Counted(int(hops/queries), "hop", "hops"), table.Counted(int(messages/queries), "message", "messages"), size(bytes/queries), each)
}

func size(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
