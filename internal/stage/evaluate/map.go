package evaluate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gossipdex/internal/collection"
	"gossipdex/internal/labels"
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

var (
	mapFigures sweep.Catalogue

	mapFigure          = mapFigures.Add(sweep.Figure{Name: "map", Better: sweep.Higher, Label: "mAP"})
	mapSpreadFigure    = mapFigures.Add(sweep.Figure{Name: "map_std", Label: "spread of mAP across nodes"})
	precisionAtKFigure = mapFigures.Add(sweep.Figure{Name: "precision_at_k", Better: sweep.Higher})
)

// MAPOptions say what is relevant to a query, and how signatures are ranked.
type MAPOptions struct {
	Labels labels.Rule
	// Truth is the whole collection. Rankings need it, and signatures are their own if it is nil.
	Truth *Source
	// K is the depth of precision_at_k.
	K      int
	Metric search.Metric
	// Verify is as in collection.Form.Verified.
	Verify      *int
	FindVectors VectorFinder
}

// IsRankings reports whether a source is search results or a Holidays .dat file, rather than signatures.
func IsRankings(s Source) bool { return s.Text != nil || isResults(s.Table) }

// MAP gives the mean average precision of rankings, or of signatures, which it ranks for each of their queries.
func MAP(s Source, o MAPOptions) (*Result, error) {
	if s.Text != nil && o.Labels == "" {
		o.Labels = labels.Holidays
	}
	r := &retrieval{k: o.K, truth: newGroundTruth(s.Name, o.Labels), asked: map[string]bool{}}
	if o.Truth != nil {
		r.truth.name = o.Truth.Name
		if err := r.truth.read(*o.Truth); err != nil {
			return nil, err
		}
	}
	if !IsRankings(s) {
		return r.ofSignatures(s.Table, o)
	}
	if err := r.addRankings(s); err != nil {
		return nil, err
	}
	return r.result(s.Table)
}

func (r *retrieval) ofSignatures(t table.Table, o MAPOptions) (*Result, error) {
	c, err := collection.Open(t, collection.SharingOrigin(o.FindVectors, t, o.Metric))
	if err != nil {
		return nil, err
	}
	metric, metricErr := c.Metric(o.Metric)
	verified, verifyErr := c.Form().Verified(o.Verify)
	if err := cmp.Or(metricErr, verifyErr, c.Form().CheckSearchable()); err != nil {
		return nil, err
	}
	if o.Truth == nil {
		if err := r.truth.addBatch(c.Table, c.Rows, c.IDs); err != nil {
			return nil, err
		}
	}
	isQuery := func(row int) bool { return r.truth.isQuery(c.IDs[row]) }
	options := search.Options{Metric: metric, Verify: verified}
	for query, shortlist := range c.SearchRows(c, isQuery, options) {
		matches := options.Settle(shortlist)
		ids := make([]string, len(matches))
		for rank, match := range matches {
			ids[rank] = c.IDs[match.Row]
		}
		if err := r.add(ranking{query: c.IDs[query], ids: ids}); err != nil {
			return nil, t.Errorf("%w", err)
		}
	}
	result, err := r.result(t)
	if err != nil || !usedOwnCodebooks(t) {
		return result, err
	}
	nodes, err := ingest.Nodes(c.Rows)
	if err != nil {
		return nil, err
	}
	result.Columns = slices.Insert(result.Columns, 1, mapSpreadFigure.Of(r.spreadOverNodes(c.IDs, nodes)))
	return result, nil
}

// result gives the means over the queries of t.
func (r *retrieval) result(t table.Table) (*Result, error) {
	if len(r.ap) == 0 {
		return nil, t.Errorf("no query has another image in its group, so there is nothing to find; check --labels")
	}
	result := newResult(t.Meta, mapFigure.Of(mean(r.ap)), queriesFigure.Of(len(r.ap)))
	result.add(precisionAtKFigure.Of(mean(r.atK)), sweep.Column("precision_k", r.k))
	if n := r.unasked(); n > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%s: %d of the collection's queries are not in it, and are left out of the mean", t.Name, n))
	}
	if usedOwnCodebooks(t) {
		result.Warnings = append(result.Warnings,
			t.Name+": made with --own-codebook; where nodes' codebooks differ and a group shares a node, that leaks labels into mAP")
	}
	return result, nil
}

func usedOwnCodebooks(t table.Table) bool {
	return t.Meta.Settings()[collection.OwnCodebookSetting] == true
}

// spreadOverNodes is the standard deviation, across nodes, of the mAP of each node's queries.
func (r *retrieval) spreadOverNodes(ids []string, nodes []uint32) float64 {
	nodeOf := make(map[string]uint32, len(ids))
	for i, id := range ids {
		nodeOf[id] = nodes[i]
	}
	byNode := map[uint32][]float64{}
	for i, query := range r.queries {
		byNode[nodeOf[query]] = append(byNode[nodeOf[query]], r.ap[i])
	}
	var means []float64
	for _, node := range slices.Sorted(maps.Keys(byNode)) {
		means = append(means, mean(byNode[node]))
	}
	return standardDeviation(means)
}
