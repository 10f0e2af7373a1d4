package fcquery

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gossipdex/internal/collection"
	"gossipdex/internal/parallel"
	"gossipdex/internal/sim/chord"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/table"
)

// Indexes is one or more networks, which a query asks at the same time.
type Indexes []*fcindex.Index

// merged is what all the networks answered to one query.
type merged struct {
	hits     []hit // best first
	checked  int64
	cost     overlay.Cost
	complete bool
}

type hit struct {
	freecore.Match
	index int
}

func (x Indexes) networks(options Options) []*chord.Network {
	networks := make([]*chord.Network, len(x))
	for i, index := range x {
		networks[i] = index.Network.Crashed(options.Crash, options.Seed)
	}
	return networks
}

// answer runs the queries on all cores, and gives results that lack their meta and queries, and
// how many candidates each checked.
func (x Indexes) answer(queries []freecore.Query, options Options, progress func(done int)) (r Results, checked []int64, err error) {
	networks := x.networks(options)
	numbers := func(yield func(int, error) bool) {
		for i := 0; i < len(queries) && yield(i, nil); {
			i++
		}
	}
	ask := func(i int) (merged, error) { return x.ask(networks, queries[i], options.Seed, i) }
	found, checked := make([]merged, 0, len(queries)), make([]int64, 0, len(queries))
	for f, err := range parallel.Map(numbers, 16*parallel.Workers(), ask) {
		if err != nil {
			return Results{}, nil, err
		}
		found, checked = append(found, f), append(checked, f.checked)
		progress(len(found))
	}
	r.collection, r.answers, err = x.collect(found, options.IDsOnly)
	return r, checked, err
}

func (x Indexes) resultsMeta(o Options, settings map[string]any, sources ...table.Meta) table.Meta {
	for _, index := range x {
		sources = append(sources, index.Meta())
	}
	settings["crash"], settings["query_seed"] = o.Crash, o.Seed
	return o.resultsMeta(settings, sources...)
}

// ask merges the networks' answers. Among equal scores, an earlier index ranks first.
func (x Indexes) ask(networks []*chord.Network, query freecore.Query, seed uint64, number int) (merged, error) {
	all := merged{complete: true}
	for i, network := range networks {
		if query.Like != nil {
			like := *query.Like
			like.Space, query.Like = x[i].Space().String(), &like
		}
		found, cost, err := network.Search(x[i], query, seed, number)
		if errors.Is(err, freecore.ErrMalformed) {
			err = fmt.Errorf("%s: damaged index: %w", x[i].Name(), err)
		}
		if err != nil {
			return merged{}, err
		}
		all.hits = slices.Grow(all.hits, len(found.Matches))
		for _, match := range found.Matches {
			all.hits = append(all.hits, hit{match, i})
		}
		all.cost, all.complete = all.cost.Beside(cost), all.complete && found.Complete
		all.checked += int64(found.Checked)
	}
	if len(x) == 1 {
		return all, nil
	}
	indexOf := make(map[string]int, len(all.hits))
	for _, h := range all.hits {
		if earlier, taken := indexOf[h.ID]; taken && earlier != h.index {
			return merged{}, fmt.Errorf("%s: the id %q is in an earlier index too", x[h.index].Name(), h.ID)
		}
		indexOf[h.ID] = h.index
	}
	slices.SortStableFunc(all.hits, func(a, b hit) int { return cmp.Compare(b.Score, a.Score) })
	all.hits = freecore.Best(all.hits, query.Top)
	return all, nil
}

func byStamp(a, b freecore.Match) int { return cmp.Compare(a.Stamp, b.Stamp) }

// documentsOf gives a row for each match, without its signature. Matches know their ids only as text.
func documentsOf(index *fcindex.Index, matches []freecore.Match, idsOnly bool) (table.Batch, error) {
	stamps, ids := make([]freecore.Stamp, len(matches)), make([]string, len(matches))
	for i, match := range matches {
		stamps[i], ids[i] = match.Stamp, match.ID
	}
	if idsOnly && index.HasTextIDs() {
		return table.NewBatch(table.NewStrings(index.IDColumn(), ids)), nil
	}
	documents, err := index.Documents(stamps)
	if index.Space().Dim > 0 {
		documents = documents.Without(table.Vector, collection.CellsColumn)
	}
	return documents, err
}

// collect reads the documents that some query found, and no others.
func (x Indexes) collect(found []merged, idsOnly bool) (collection table.Batch, answers []answer, err error) {
	matches := make([][]freecore.Match, len(x))
	for _, f := range found {
		for _, h := range f.hits {
			matches[h.index] = append(matches[h.index], h.Match)
		}
	}
	parts, firstRows := make([]table.Table, len(x)), make([]int, len(x)+1)
	for i, index := range x {
		slices.SortFunc(matches[i], byStamp)
		matches[i] = slices.CompactFunc(matches[i], func(a, b freecore.Match) bool { return a.Stamp == b.Stamp })
		documents, err := documentsOf(index, matches[i], idsOnly)
		if err != nil {
			return table.Batch{}, nil, err
		}
		parts[i] = table.Of(table.Meta{}, withIDsFirst(documents, index.IDColumn(), table.ID, documentPrefix))
		parts[i].Name, firstRows[i+1] = index.Name(), firstRows[i]+documents.Rows()
	}
	joined, err := table.Join(parts)
	if err != nil {
		return table.Batch{}, nil, fmt.Errorf("the documents of the indexes do not fit together: %w", err)
	}
	for _, f := range found {
		a := answer{rows: make([]int, 0, len(f.hits)), scores: make([]float64, 0, len(f.hits)), cost: f.cost, complete: f.complete}
		for _, h := range f.hits {
			row, _ := slices.BinarySearchFunc(matches[h.index], h.Match, byStamp)
			a.rows, a.scores = append(a.rows, firstRows[h.index]+row), append(a.scores, h.Score)
		}
		answers = append(answers, a)
	}
	collection, err = joined.ReadAll()
	return collection, answers, err
}
