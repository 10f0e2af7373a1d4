package fcquery

import (
	"iter"
	"slices"
	"sync"

	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// partBatches is how many batches of a collection are held at a time: about 128 MB.
const partBatches = 32

// Scan ranks a whole collection of signatures for each query, a part at a time. No network takes
// part, so it costs no message. It tells progress how many queries have met the present part.
func Scan(signatures table.Table, find collection.Finder, asked table.Table, options Options, progress func(done int)) (Results, error) {
	find = collection.SharingOrigin(find, signatures, options.Metric)
	queries, err := collection.Open(asked, find)
	if err == nil {
		signatures, err = ingest.WithIDs(signatures)
	}
	if err != nil {
		return Results{}, err
	}
	layout := sync.OnceValues(func() (*ingest.VectorLayout, error) { return find(signatures) })
	s := scan{options: options, queries: queries, best: make([][]search.Match, len(queries.IDs))}
	for t := range parts(signatures) {
		part, err := collection.Open(t, func(table.Table) (*ingest.VectorLayout, error) { return layout() })
		if err == nil {
			err = s.add(part, progress)
		}
		if err != nil {
			return Results{}, err
		}
	}
	if s.metric == search.L2 {
		used, _ := layout() // Open has reported any error
		if err := used.CheckPrecision(search.MeanSquare(s.best)); err != nil {
			return Results{}, signatures.Errorf("%w", err)
		}
	}
	rows, err := table.Concat(s.rows)
	if err != nil {
		return Results{}, signatures.Errorf("%w", err)
	}
	if len(s.rows) > 1 {
		_, err = ingest.UniqueIDs(signatures, rows)
	}
	found := Found{Answers: batch.Map(s.best, answerOf)}
	found.Documents = withIDsFirst(rows.Without(collection.CellsColumn), signatures.Meta.IDColumn, table.ID, documentPrefix)
	meta := found.describe(options, map[string]any{"metric": s.metric}, queries.Table.Meta, signatures.Meta)
	return Results{found, meta, withIDsFirst(queries.Rows.Without(collection.CellsColumn), queries.Table.Meta.IDColumn, Query, queryPrefix)}, err
}

// parts cuts a table into one or more, each of which is to be read before the next.
func parts(t table.Table) iter.Seq[table.Table] {
	return func(yield func(table.Table) bool) {
		next, stop := iter.Pull2(t.Batches)
		defer stop()
		part := t
		batch, err, more := next()
		part.Batches = func(yield func(table.Batch, error) bool) {
			for batches := 0; more && batches < partBatches && yield(batch, err); batches++ {
				batch, err, more = next()
			}
		}
		for yield(part) {
			if !more {
				return
			}
		}
	}
}

// scan is the best matches in the parts so far.
type scan struct {
	options Options
	metric  search.Metric
	queries *collection.Collection
	best    [][]search.Match
	rows    []table.Batch // of each part, without its signatures
	seen    int
}

func (s *scan) add(part *collection.Collection, progress func(done int)) (err error) {
	if err := part.Accept(s.queries); err != nil {
		return err
	}
	s.metric, err = part.Metric(s.options.Metric)
	if err != nil {
		return err
	}
	lacks, err := lackKeywords(part, s.options.Keywords)
	if err != nil {
		return err
	}
	skip := func(query, row int) bool {
		return lacks[row] || s.options.ExcludeSelf && s.queries.IDs[query] == part.IDs[row] || s.options.Once && s.queries.IDs[query] >= part.IDs[row]
	}
	for query, matches := range part.SearchRows(s.queries, nil, search.Options{Metric: s.metric, Top: s.options.Top, MinScore: s.options.MinScore, Skip: skip}) {
		progress(query + 1)
		for i := range matches {
			matches[i].Row += s.seen
		}
		s.best[query] = append(s.best[query], matches...)
		if s.options.Top > 0 {
			slices.SortFunc(s.best[query], search.Compare)
			s.best[query] = freecore.Best(s.best[query], s.options.Top)
		}
	}
	s.rows = append(s.rows, part.Rows)
	s.seen += len(part.IDs)
	return nil
}

func answerOf(matches []search.Match) Answer {
	slices.SortFunc(matches, search.Compare)
	return Answer{
		Rows:     batch.Map(matches, func(m search.Match) int { return m.Row }),
		Scores:   batch.Map(matches, func(m search.Match) float64 { return float64(m.Score) }),
		Complete: true,
	}
}

// lackKeywords says of each row whether it lacks any of some words.
func lackKeywords(signatures *collection.Collection, words keywords.Set) ([]bool, error) {
	lacks := make([]bool, len(signatures.IDs))
	if len(words) == 0 {
		return lacks, nil
	}
	if !signatures.Rows.Has(table.Keywords) {
		return nil, signatures.Table.Errorf("it has no %s for words to match (extract --tags attaches those)", table.Keywords)
	}
	descriptions, err := fcindex.ReadKeywords(signatures.Rows)
	for row, description := range descriptions {
		lacks[row] = slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(description, word) })
	}
	return lacks, err
}
