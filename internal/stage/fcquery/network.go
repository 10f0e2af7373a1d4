package fcquery

import (
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// Source is what queries are put to: Indexes, or a Live network.
type Source interface {
	// answer gives results that lack their meta and queries, and how many candidates each query checked.
	answer(queries []freecore.Query, options Options, progress func(done int)) (r Results, checked []int64, err error)
	resultsMeta(o Options, settings map[string]any, sources ...table.Meta) table.Meta
	// admit checks a table's signatures, and gives their space here and the metric to score them by.
	admit(t table.Table, s fcindex.Signatures, asked search.Metric) (fcindex.Space, search.Metric, error)
	// scoredColumns tells how many signatures each query scored.
	scoredColumns(scored []int64) []table.Column
}

// The columns that name who published a match on a real network: in pairs, and in results.
const (
	Publisher  = "publisher"
	Publishers = "publishers"
)

// Network is an index that real peers keep.
type Network interface {
	Answer(queries []freecore.Query, progress func(done int)) (Found, error)
	// Admit gives the published space that a table's signatures lie in, and its similarity.
	Admit(table.Table, fcindex.Space) (space fcindex.Space, similarity string, err error)
}

// Found is a Network's answers, and the columns of all that they matched.
type Found struct {
	Answers         []Answer
	IDs, Publishers table.Column
	Others          []table.Column
}

// Answer is what one query found.
type Answer struct {
	Rows     []int // of Found's columns, best first
	Scores   []float64
	Checked  int
	Cost     overlay.Cost
	Complete bool
}

// Live is the Source of a Network.
type Live struct{ Network }

func (l Live) answer(queries []freecore.Query, _ Options, progress func(done int)) (r Results, checked []int64, err error) {
	found, err := l.Answer(queries, progress)
	if err != nil {
		return Results{}, nil, err
	}
	r = Results{collection: beside(table.NewBatch(found.IDs, found.Publishers), found.Others, documentPrefix), namesPublishers: true}
	for _, a := range found.Answers {
		r.answers, checked = append(r.answers, answer{a.Rows, a.Scores, a.Cost, a.Complete}), append(checked, int64(a.Checked))
	}
	return r, checked, nil
}

func (Live) resultsMeta(o Options, settings map[string]any, sources ...table.Meta) table.Meta {
	settings["scheme"] = fcindex.Fast
	return o.resultsMeta(settings, sources...)
}

func (l Live) admit(t table.Table, s fcindex.Signatures, asked search.Metric) (fcindex.Space, search.Metric, error) {
	if !fcindex.HasSignatures(t) {
		return fcindex.Space{}, "", errNoCells(t)
	}
	space, similarity, err := l.Admit(t, s.Space)
	if err != nil {
		return fcindex.Space{}, "", err
	}
	t.Meta.Similarity = similarity
	metric, err := t.Metric(asked)
	return space, metric, err
}

// scoredColumns has no ScoredShare, as no peer knows how many signatures there are.
func (Live) scoredColumns(scored []int64) []table.Column {
	return []table.Column{table.NewNumbers(Scored, scored)}
}
