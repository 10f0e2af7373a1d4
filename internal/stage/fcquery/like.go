package fcquery

import (
	"gossipdex/internal/collection"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// The columns that results have when signatures were searched through a network.
const (
	Scored      = "scored"
	ScoredShare = "scored_share" // of the signatures in the indexes
)

// DefaultProbes uses all the cells that encode keywords gives by default.
const DefaultProbes = 4

// LikeOptions are the settings of a search by likeness.
type LikeOptions struct {
	Options
	Metric   search.Metric // if empty, the collection's own
	Keywords keywords.Set  // that every match must have
	Once     bool          // in a scan, keep only matches whose ids follow the query's, so that a pair comes once
	Probes   int           // as in freecore.Like
}

// Like answers each row of a table of signatures with cells. It tells progress how many are answered.
func Like(x Source, t table.Table, options LikeOptions, progress func(done int)) (Results, error) {
	t, rows, signatures, err := readSignatures(t)
	if err != nil {
		return Results{}, err
	}
	if signatures.Space, options.Metric, err = x.admit(t, signatures, options.Metric); err != nil {
		return Results{}, err
	}
	ids, err := ingest.IDs(t, rows)
	if err != nil {
		return Results{}, err
	}
	queries := make([]freecore.Query, len(ids))
	for row := range queries {
		queries[row] = options.query(ids[row], signatures.Of(row, signatures.Space))
	}
	results, scored, err := x.answer(queries, options.Options, progress)
	if err != nil {
		return Results{}, err
	}
	rows = withIDsFirst(rows.Without(table.Vector, collection.CellsColumn), t.Meta.IDColumn, Query, queryPrefix)
	ours := table.NewBatch(rows.Column(Query)).With(x.scoredColumns(scored)...)
	results.queries = beside(ours, rows.Without(Query).Columns(), queryPrefix)
	results.meta = x.resultsMeta(options.Options, map[string]any{"metric": options.Metric, "probes": options.Probes}, t.Meta)
	return results, nil
}

func readSignatures(t table.Table) (_ table.Table, rows table.Batch, signatures fcindex.Signatures, err error) {
	if t, err = ingest.WithIDs(t); err == nil {
		rows, err = t.ReadAll()
	}
	if err == nil && fcindex.HasSignatures(t) {
		signatures, err = fcindex.ReadSignatures(t, rows)
	}
	return t, rows, signatures, err
}

func errNoCells(t table.Table) error {
	return t.Errorf("an index is searched by %s and %s, which it lacks (encode keywords gives those)", table.Vector, collection.CellsColumn)
}

func (x Indexes) admit(t table.Table, s fcindex.Signatures, asked search.Metric) (fcindex.Space, search.Metric, error) {
	if !fcindex.HasSignatures(t) && x[0].Space().Dim > 0 {
		return s.Space, "", errNoCells(t)
	}
	for _, index := range x {
		if err := index.AcceptSignatures(t, s); err != nil {
			return s.Space, "", err
		}
		// Queries of unknown origin would let indexes of different models pass.
		if err := x[0].About().VectorType(0).Accept(index.About().VectorType(0)); err != nil {
			return s.Space, "", err
		}
	}
	metric, err := x.metric(asked)
	return s.Space, metric, err
}

// metric is the one by which all the indexes score, as their scores are to be merged.
func (x Indexes) metric(asked search.Metric) (common search.Metric, err error) {
	for i, index := range x {
		metric, err := index.About().Metric(asked)
		if err != nil {
			return "", err
		}
		if i > 0 && metric != common {
			return "", index.About().Errorf("it compares signatures by %s, and %s by %s", metric, x[0].Name(), common)
		}
		common = metric
	}
	return common, nil
}

// query asks for nothing if there is no signature, as with a blank photo.
func (o LikeOptions) query(id string, s *freecore.Signature) freecore.Query {
	query := freecore.Query{Like: &freecore.Like{Metric: o.Metric, MinScore: o.MinScore, Probes: o.Probes}, Top: o.Top}
	if s != nil {
		query.Keywords, query.Like.Signature = o.Keywords, *s
	}
	if o.ExcludeSelf {
		query.Exclude = []string{id}
	}
	return query
}

func (x Indexes) scoredColumns(scored []int64) []table.Column {
	all := 0
	for _, index := range x {
		all += index.Totals().Signatures
	}
	shares := make([]float64, len(scored))
	for i, count := range scored {
		shares[i] = float64(count) / float64(max(all, 1))
	}
	return []table.Column{table.NewNumbers(Scored, scored), table.NewNumbers(ScoredShare, shares)}
}
