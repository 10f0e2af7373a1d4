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
	_, verifyErr := options.verified(collection.Form{VectorType: t.VectorType(0)})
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
	queries := make([]freecore.Query, len(ids))
	for row := range queries {
		queries[row] = options.query(ids[row], signatures.Of(row, space))
	}
	found, err := x.Answer(queries, options, progress)
	if err != nil {
		return Results{}, err
	}
	rows = withIDsFirst(rows.Without(table.Vector, collection.CellsColumn), t.Meta.IDColumn, Query, queryPrefix)
	ours := table.NewBatch(rows.Column(Query), table.NewNumbers(Scored, found.checked()))
	if found.signatures > 0 {
		share := func(a Answer) float64 { return float64(a.Checked) / float64(found.signatures) }
		ours = ours.With(table.NewNumbers(ScoredShare, batch.Map(found.Answers, share)))
	}
	meta := found.describe(options, map[string]any{"metric": metric, "probes": options.Probes}, t.Meta)
	return Results{found, meta, beside(ours, rows.Without(Query).Columns(), queryPrefix)}, nil
}

// query asks for nothing if there is no signature, as with a blank photo.
func (o Options) query(id string, s *freecore.Signature) freecore.Query {
	query := freecore.Query{Like: &freecore.Like{Metric: o.Metric, MinScore: o.MinScore, Probes: o.Probes}, Top: o.Top}
	if s != nil {
		query.Keywords = o.Keywords
		query.Like.Signature = *s
	}
	if o.ExcludeSelf {
		query.Exclude = []string{id}
	}
	return query
}
