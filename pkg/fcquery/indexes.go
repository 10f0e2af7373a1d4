package fcquery

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gossipdex/pkg/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/freecore/simnet"
	"gossipdex/pkg/parallel"
	"gossipdex/pkg/signature"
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

func (x Indexes) networks(options Options) []*simnet.Network {
	networks := make([]*simnet.Network, len(x))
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
	r.collection, r.answers, err = x.collect(found)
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
func (x Indexes) ask(networks []*simnet.Network, query freecore.Query, seed uint64, number int) (merged, error) {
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

// collect reads the documents that some query found, and no others.
func (x Indexes) collect(found []merged) (collection table.Batch, answers []answer, err error) {
	stamps := make([][]freecore.Stamp, len(x))
	for _, f := range found {
		for _, h := range f.hits {
			stamps[h.index] = append(stamps[h.index], h.Stamp)
		}
	}
	parts, firstRows := make([]table.Table, len(x)), make([]int, len(x)+1)
	for i, index := range x {
		slices.Sort(stamps[i])
		stamps[i] = slices.Compact(stamps[i])
		documents, err := index.Documents(stamps[i])
		if err != nil {
			return table.Batch{}, nil, err
		}
		if index.Space().Dim > 0 {
			documents = documents.Without(table.Vector, signature.CellsColumn)
		}
		parts[i] = table.Of(table.Meta{}, withIDsFirst(documents, index.IDColumn(), table.ID, documentPrefix))
		parts[i].Name, firstRows[i+1] = index.Name(), firstRows[i]+documents.Rows()
	}
	joined, err := table.Join(parts)
	if err != nil {
		return table.Batch{}, nil, fmt.Errorf("the documents of the indexes do not fit together: %w", err)
	}
	for _, f := range found {
		a := answer{cost: f.cost, complete: f.complete}
		for _, h := range f.hits {
			row, _ := slices.BinarySearch(stamps[h.index], h.Stamp)
			a.rows, a.scores = append(a.rows, firstRows[h.index]+row), append(a.scores, h.Score)
		}
		answers = append(answers, a)
	}
	collection, err = joined.ReadAll()
	return collection, answers, err
}
