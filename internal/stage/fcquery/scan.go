package fcquery

import (
	"sync"

	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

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
	verified, err := queries.Form().Verified(options.Verify)
	if err != nil {
		return Results{}, err
	}
	layout := sync.OnceValues(func() (*ingest.VectorLayout, error) { return find(signatures) })
	s := scan{options: options, queries: queries, best: make([][]search.Match, len(queries.IDs))}
	s.kept = search.Options{Top: options.depth(), MinScore: options.MinScore, Verify: verified, Points: options.Points}
	for t := range collection.Parts(signatures) {
		part, err := collection.Open(t, func(table.Table) (*ingest.VectorLayout, error) { return layout() })
		if err == nil {
			err = s.add(part, progress)
		}
		if err != nil {
			return Results{}, err
		}
	}
	for query, shortlist := range s.best {
		s.best[query] = s.kept.Settle(shortlist)
	}
	if s.kept.Metric == search.L2 {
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
	found := Found{Answers: batch.Map(s.best, answerOf), verified: verified, hasPoints: options.Points, TextColumns: signatures.Meta.TextColumns}
	found.Documents = withIDsFirst(rows.Without(collection.CellsColumn), signatures.Meta.IDColumn, table.ID, documentPrefix)
	meta := found.describe(options, map[string]any{"metric": s.kept.Metric}, queries.Table.Meta, signatures.Meta)
	rows = withIDsFirst(queries.Rows.Without(collection.CellsColumn), queries.Table.Meta.IDColumn, Query, queryPrefix)
	return found.results(options, meta, rows, options.Words), err
}

// scan is the best matches in the parts so far.
type scan struct {
	options Options
	kept    search.Options
	queries *collection.Collection
	best    [][]search.Match
	rows    []table.Batch // of each part, without its signatures
	seen    int
}

func (s *scan) add(part *collection.Collection, progress func(done int)) (err error) {
	if err := part.Form().Accept(s.queries.Form()); err != nil {
		return err
	}
	s.kept.Metric, err = part.Metric(s.options.Metric)
	if err != nil {
		return err
	}
	s.kept.Skip, err = s.options.skipping(s.queries, part)
	if err != nil {
		return err
	}
	for query, matches := range part.SearchRows(s.queries, nil, s.kept) {
		progress(query + 1)
		for i := range matches {
			matches[i].Row += s.seen
		}
		s.best[query] = append(s.best[query], matches...)
		if s.options.Top > 0 {
			s.best[query] = s.kept.Shorten(s.best[query])
		}
	}
	s.rows = append(s.rows, part.Rows)
	s.seen += len(part.IDs)
	return nil
}

// skipping names the pairs of a query and a row that are no match, whatever their score.
func (o Options) skipping(queries, searched *collection.Collection) (func(query, row int) bool, error) {
	words := o.Words.Criteria()
	if err := searched.RequireTags(words); err != nil {
		return nil, err
	}
	lacks, err := searched.Lacking(words)
	return func(query, row int) bool {
		return lacks(row) || o.ExcludeSelf && queries.IDs[query] == searched.IDs[row] || o.Once && queries.IDs[query] >= searched.IDs[row]
	}, err
}

func answerOf(matches []search.Match) Answer {
	return Answer{
		Rows:     batch.Map(matches, func(m search.Match) int { return m.Row }),
		Scores:   batch.Map(matches, func(m search.Match) float64 { return float64(m.Score) }),
		Checks:   batch.Map(matches, func(m search.Match) *search.Check { return m.Check }),
		Complete: true,
	}
}
