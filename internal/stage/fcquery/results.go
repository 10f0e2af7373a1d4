package fcquery

import (
	"maps"
	"slices"

	"gossipdex/internal/batch"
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
	// Publishers, on a real network, names who published each match.
	Publishers = "publishers"
)

// Results is the answers to some queries.
type Results struct {
	Found
	meta    table.Meta
	queries table.Batch // Query first, then what else is to be told of each
	words   []Words     // of each query, or of all
}

// results is the page of what was found that options ask for.
func (f Found) results(o Options, meta table.Meta, queries table.Batch, words ...Words) Results {
	f.skip(o.Offset)
	return Results{f, meta, queries, words}
}

// Incomplete counts the queries that may lack matches, and all queries.
func (r Results) Incomplete() (count, of int) {
	for _, a := range r.Answers {
		if !a.Complete {
			count++
		}
	}
	return count, len(r.Answers)
}

// Table has a row for each query.
func (r Results) Table() table.Table {
	return r.layOut(table.KindResults, func(first int, answers []Answer) table.Batch {
		matches, offsets := table.Flatten(batch.Map(answers, func(a Answer) []int { return a.Rows }))
		queries := r.queries.Slice(first, first+len(answers))
		ours := table.NewBatch(
			queries.Column(Query),
			table.NewLists(IDs, r.Documents.Column(table.ID).Take(matches), offsets),
			table.NewNumberLists(Scores, batch.Map(answers, func(a Answer) []float64 { return a.Scores })),
			table.NewNumbers(Hops, batch.Map(answers, func(a Answer) int64 { return a.Cost.Hops })),
			table.NewNumbers(Messages, batch.Map(answers, func(a Answer) int64 { return a.Cost.Messages })),
			table.NewNumbers(Bytes, batch.Map(answers, func(a Answer) int64 { return a.Cost.Bytes })),
			table.NewBools(Complete, batch.Map(answers, func(a Answer) bool { return a.Complete })),
		)
		for _, c := range r.checkColumns(answers) {
			ours = ours.With(table.NewLists(c.Name(), c, offsets))
		}
		if r.hasPublishers {
			ours = ours.With(table.NewLists(Publishers, r.Documents.Column(Publisher).Take(matches), offsets))
		}
		if r.Thumbnails != nil {
			c := r.Thumbnails(matches)
			ours = ours.With(table.NewLists(c.Name()+"s", c, offsets))
		}
		return beside(ours, queries.Columns()[1:], queryPrefix)
	})
}

// batchMatches is about how many matches a batch of results holds.
const batchMatches = 1 << 16

// layOut makes a table of the batches that build makes, each of a run of answers.
func (r Results) layOut(kind table.Kind, build func(first int, answers []Answer) table.Batch) table.Table {
	r.meta.Kind = kind
	return table.Table{Meta: r.meta, Schema: build(0, nil), Batches: func(yield func(table.Batch, error) bool) {
		for first, answers := range batch.ByWeight(r.Answers, batchMatches, func(a Answer) int { return 1 + len(a.Rows) }) {
			if !yield(build(first, answers), nil) {
				return
			}
		}
	}}
}

// describe gives the metadata of the results of a search, which read these tables and any indexes.
func (f Found) describe(o Options, settings map[string]any, sources ...table.Meta) table.Meta {
	maps.Copy(settings, f.Settings)
	settings[Top] = o.Top
	settings[ExcludeSelf] = o.ExcludeSelf
	if o.Offset > 0 {
		settings[Offset] = o.Offset
	}
	if o.MinScore != nil {
		settings[MinScore] = *o.MinScore
	}
	if f.verified > 0 {
		settings["verify"] = f.verified
	}
	meta := table.Meta{IDColumn: Query}
	for _, source := range slices.Concat(sources, f.indexes) {
		meta = meta.After(source.Stages...)
	}
	return meta.After(table.Stage{Command: "fcquery", Settings: settings})
}
