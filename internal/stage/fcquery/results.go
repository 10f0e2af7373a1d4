// Package fcquery answers tables of queries, by keywords through indexes or by likeness to
// signatures, and lays the answers out as tables. docs/freecore-tables.md describes those.
package fcquery

import (
	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/table"
)

// The columns of a results table.
const (
	Query    = "query"
	IDs      = "ids"
	Scores   = "scores"
	Hops     = "hops"
	Messages = "messages"
	Bytes    = "bytes"
	Complete = "complete"
)

// Options say which matches to keep, of any kind of query.
type Options struct {
	Top         int      // 0 keeps all
	MinScore    *float64 // nil keeps all
	ExcludeSelf bool     // leave out the match that has the query's own id
	IDsOnly     bool     // Results.Table is all that will be asked for, so no document need be read
	Crash       float64  // the share of each network's nodes that are down
	Seed        uint64   // of those nodes, and of the node at which each query starts
}

// Results is the answers to some queries.
type Results struct {
	meta    table.Meta
	queries table.Batch // Query first, then what else is to be told of each
	// collection is all that could match: table.ID first, then its other columns.
	collection table.Batch
	answers    []answer
	// namesPublishers says that the collection's second column is Publisher.
	namesPublishers bool
}

type answer struct {
	rows     []int // of the collection, best first
	scores   []float64
	cost     overlay.Cost
	complete bool
}

// Incomplete counts the queries that may lack matches, and all queries.
func (r Results) Incomplete() (count, of int) {
	for _, a := range r.answers {
		if !a.complete {
			count++
		}
	}
	return count, len(r.answers)
}

// Table has a row for each query.
func (r Results) Table() table.Table {
	return r.layOut(table.KindResults, func(first int, answers []answer) table.Batch {
		n := len(answers)
		rows, scores := make([][]int, n), make([][]float64, n)
		hops, messages, bytes, complete := make([]int64, n), make([]int64, n), make([]int64, n), make([]bool, n)
		for i, a := range answers {
			rows[i], scores[i], complete[i] = a.rows, a.scores, a.complete
			hops[i], messages[i], bytes[i] = a.cost.Hops, a.cost.Messages, a.cost.Bytes
		}
		matches, offsets := table.Flatten(rows)
		queries := r.queries.Slice(first, first+n)
		ours := table.NewBatch(
			queries.Column(Query),
			table.NewLists(IDs, r.collection.Column(table.ID).Take(matches), offsets),
			table.NewNumberLists(Scores, scores),
			table.NewNumbers(Hops, hops), table.NewNumbers(Messages, messages), table.NewNumbers(Bytes, bytes),
			table.NewBools(Complete, complete),
		)
		if r.namesPublishers {
			ours = ours.With(table.NewLists(Publishers, r.collection.Column(Publisher).Take(matches), offsets))
		}
		return beside(ours, queries.Columns()[1:], queryPrefix)
	})
}

// batchMatches is about how many matches a batch of results holds.
const batchMatches = 1 << 16

// layOut makes a table of the batches that build makes, each of a run of answers.
func (r Results) layOut(kind table.Kind, build func(first int, answers []answer) table.Batch) table.Table {
	r.meta.Kind = kind
	return table.Table{Meta: r.meta, Schema: build(0, nil), Batches: func(yield func(table.Batch, error) bool) {
		for first, answers := range batch.ByWeight(r.answers, batchMatches, func(a answer) int { return 1 + len(a.rows) }) {
			if !yield(build(first, answers), nil) {
				return
			}
		}
	}}
}

// resultsMeta describes what a run made of its queries and collections.
func (o Options) resultsMeta(settings map[string]any, sources ...table.Meta) table.Meta {
	settings[Top], settings[ExcludeSelf] = o.Top, o.ExcludeSelf
	if o.MinScore != nil {
		settings[MinScore] = *o.MinScore
	}
	meta := table.Meta{IDColumn: Query}
	for _, source := range sources {
		meta = meta.After(source.Stages...)
	}
	return meta.After(table.Stage{Command: "fcquery", Settings: settings})
}
