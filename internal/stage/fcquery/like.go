package fcquery

import (
	"cmp"

	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// The columns that results have when signatures were searched through a network.
const (
	Scored      = "scored"
	ScoredShare = "scored_share" // of the signatures in the indexes
)

// DefaultProbes uses all the cells that encode keywords gives by default.
const DefaultProbes = 4

// Like answers each row of a table of signatures with cells. It tells progress how many are answered.
func Like(x Source, t table.Table, options Options, progress func(done int)) (Results, error) {
	_, verifyErr := collection.Form{VectorType: t.VectorType(0)}.Verified(options.Verify)
	t, err := ingest.WithIDs(t)
	if err := cmp.Or(err, verifyErr); err != nil {
		return Results{}, err
	}
	rows, err := t.ReadAll()
	if err != nil {
		return Results{}, err
	}
	signatures, signaturesErr := fcindex.ReadSignatures(t, rows)
	ids, idsErr := ingest.IDs(t, rows)
	if err := cmp.Or(signaturesErr, idsErr); err != nil {
		return Results{}, err
	}
	space, metric, err := x.Admit(t, signatures.Space, options.Metric)
	if err != nil {
		return Results{}, err
	}
	options.Metric = metric
	criteria := options.Words.Criteria()
	queries := make([]freecore.Query, len(ids))
	for row := range queries {
		queries[row] = options.query(ids[row], signatures.Of(row, space), criteria)
	}
	found, err := x.Answer(queries, options, progress)
	if err != nil {
		return Results{}, err
	}
	meta := found.describe(options, map[string]any{"metric": metric, "probes": options.Probes}, t.Meta)
	var totals []table.Column
	if len(criteria.Keywords)+len(criteria.Any) > 0 { // then every signature that can match is scored
		totals = append(totals, found.matchesColumn())
	}
	asked := found.scoredQueries(rows.Without(table.Vector, collection.CellsColumn), t.Meta.IDColumn, totals...)
	return found.results(options, meta, asked, options.Words), nil
}

// scoredQueries has each query's id, how many signatures it scored, more columns, and its other columns.
func (f Found) scoredQueries(rows table.Batch, idColumn string, more ...table.Column) table.Batch {
	rows = withIDsFirst(rows, idColumn, Query, queryPrefix)
	ours := table.NewBatch(rows.Column(Query), table.NewNumbers(Scored, f.checked()))
	if f.signatures > 0 {
		share := func(a Answer) float64 { return float64(a.Checked) / float64(f.signatures) }
		ours = ours.With(table.NewNumbers(ScoredShare, batch.Map(f.Answers, share)))
	}
	return beside(ours.With(more...), rows.Without(Query).Columns(), queryPrefix)
}

// query asks for nothing if there is no signature, as with a blank photo.
func (o Options) query(id string, s *freecore.Signature, words freecore.Criteria) freecore.Query {
	query := freecore.Query{Like: &freecore.Like{Metric: o.Metric, MinScore: o.MinScore, Probes: o.Probes}, Top: o.depth()}
	if s != nil {
		query.Criteria = words
		query.Like.Signature = *s
	}
	if o.ExcludeSelf {
		query.Exclude = []string{id}
	}
	return query
}
