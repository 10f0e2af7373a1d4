package fcquery

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/internal/sim/chord"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// Indexes is the Source of one or more simulated networks, which a query asks at the same time.
type Indexes []*fcindex.Index

// merged is what all the networks answered to one query.
type merged struct {
	Answer       // without its rows and scores
	hits   []hit // best first
}

type hit struct {
	freecore.Match
	index int
}

// Admit implements Source. The indexes must all score by one metric, as their scores are to be merged.
func (x Indexes) Admit(t table.Table, theirs fcindex.Space, asked search.Metric) (_ fcindex.Space, common search.Metric, _ error) {
	if err := fcindex.RequireSignatures(t); err != nil && x[0].Space.Dim > 0 {
		return theirs, "", err
	}
	for i, index := range x {
		// Queries of unknown origin would let indexes of different models pass.
		modelErr := x[0].File.VectorType(0).Accept(index.File.VectorType(0))
		metric, metricErr := index.File.Metric(asked)
		if err := cmp.Or(index.AcceptSignatures(t, theirs), modelErr, metricErr); err != nil {
			return theirs, "", err
		}
		if i > 0 && metric != common {
			return theirs, "", index.File.Errorf("it compares signatures by %s, and %s by %s", metric, x[0].File.Name, common)
		}
		common = metric
	}
	return theirs, common, nil
}

// MayHoldText implements Source.
func (x Indexes) MayHoldText() bool {
	return slices.ContainsFunc(x, func(index *fcindex.Index) bool { return len(index.TextColumns()) > 0 })
}

// Answer implements Source, on all cores.
func (x Indexes) Answer(queries []freecore.Query, options Options, progress func(done int)) (Found, error) {
	found := Found{Settings: map[string]any{"crash": options.Crash, "query_seed": options.Seed}}
	var networks []*chord.Network
	for _, index := range x {
		networks = append(networks, index.Network.Crashed(options.Crash, options.Seed))
		found.indexes = append(found.indexes, index.File.Meta)
		found.signatures += index.Signatures
		found.TextColumns = batch.SortedSet(found.TextColumns, index.TextColumns())
	}
	found.signatures = max(found.signatures, 1) // the count is known, even if it is none
	ask := func(i int) (merged, error) { return x.ask(networks, queries[i], options.Seed, i) }
	answers := make([]merged, 0, len(queries))
	for answer, err := range parallel.Map(parallel.Items(batch.Range(len(queries))), 16*parallel.Workers(), ask) {
		if err != nil {
			return Found{}, err
		}
		answers = append(answers, answer)
		progress(len(answers))
	}
	err := x.collect(&found, answers, options.IDsOnly)
	return found, err
}

// ask merges the networks' answers. Among equal scores, an earlier index ranks first.
func (x Indexes) ask(networks []*chord.Network, query freecore.Query, seed uint64, number int) (merged, error) {
	all := merged{Answer: Answer{Complete: true, IsCounted: true}}
	for i, network := range networks {
		found, cost, err := network.Search(x[i], fitted(query, x[i]), seed, number)
		switch {
		case errors.Is(err, freecore.ErrMalformed):
			return merged{}, x[i].File.Errorf("damaged index: %w", err)
		case errors.Is(err, freecore.ErrCompound):
			return merged{}, x[i].File.Errorf("its scheme %s cannot answer --any or --not; %s", x[i].Scheme, fcindex.CompoundSchemes)
		case err != nil:
			return merged{}, err
		}
		all.hits = slices.Grow(all.hits, len(found.Matches))
		for _, match := range found.Matches {
			all.hits = append(all.hits, hit{match, i})
		}
		all.Cost = all.Cost.Beside(cost)
		all.Complete = all.Complete && found.Complete
		all.Checked += found.Checked
		all.Total += found.Total
		all.IsCounted = all.IsCounted && found.IsCounted
	}
	if len(x) == 1 {
		return all, nil
	}
	indexOf := make(map[string]int, len(all.hits))
	for _, h := range all.hits {
		if earlier, taken := indexOf[h.ID]; taken && earlier != h.index {
			return merged{}, fmt.Errorf("%s: the id %q is in an earlier index too", x[h.index].File.Name, h.ID)
		}
		indexOf[h.ID] = h.index
	}
	slices.SortStableFunc(all.hits, func(a, b hit) int { return cmp.Compare(b.Score, a.Score) })
	all.hits = freecore.Best(all.hits, query.Top)
	return all, nil
}

// fitted is a query as one index is asked it.
func fitted(query freecore.Query, index *fcindex.Index) freecore.Query {
	if len(index.TextColumns()) == 0 {
		query.Criteria = query.ForTags()
	}
	if query.Like != nil {
		like := *query.Like
		like.Space = index.Space.String()
		query.Like = &like
	}
	return query
}

func byStamp(a, b freecore.Match) int { return cmp.Compare(a.Stamp, b.Stamp) }

// documentsOf gives a row for each match, without its signature. Matches know their ids only as text.
func documentsOf(index *fcindex.Index, matches []freecore.Match, idsOnly bool) (table.Batch, error) {
	if idsOnly && index.HasTextIDs() {
		ids := batch.Map(matches, func(m freecore.Match) string { return m.ID })
		return table.NewBatch(table.NewStrings(index.IDColumn, ids)), nil
	}
	documents, err := index.Documents(batch.Map(matches, func(m freecore.Match) freecore.Stamp { return m.Stamp }))
	return index.Space.WithoutSignatures(documents), err
}

// collect gives found its answers, and the documents that they name. It reads no others.
func (x Indexes) collect(found *Found, answers []merged, idsOnly bool) error {
	matches := make([][]freecore.Match, len(x))
	for _, a := range answers {
		for _, h := range a.hits {
			matches[h.index] = append(matches[h.index], h.Match)
		}
	}
	parts := make([]table.Table, len(x))
	firstRows := make([]int, len(x)+1)
	for i, index := range x {
		slices.SortFunc(matches[i], byStamp)
		matches[i] = slices.CompactFunc(matches[i], func(a, b freecore.Match) bool { return a.Stamp == b.Stamp })
		documents, err := documentsOf(index, matches[i], idsOnly)
		if err != nil {
			return err
		}
		parts[i] = table.Of(table.Meta{}, withIDsFirst(documents, index.IDColumn, table.ID, documentPrefix))
		parts[i].Name = index.File.Name
		firstRows[i+1] = firstRows[i] + documents.Rows()
	}
	joined, err := table.Join(parts)
	if err != nil {
		return fmt.Errorf("the documents of the indexes do not fit together: %w", err)
	}
	for _, a := range answers {
		a.Scores = batch.Map(a.hits, func(h hit) float64 { return h.Score })
		a.Rows = batch.Map(a.hits, func(h hit) int {
			row, _ := slices.BinarySearchFunc(matches[h.index], h.Match, byStamp)
			return firstRows[h.index] + row
		})
		found.Answers = append(found.Answers, a.Answer)
	}
	found.Documents, err = joined.ReadAll()
	return err
}
