package fcquery

import (
	"cmp"
	"fmt"
	"slices"

	"gossipdex/pkg/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/table"
)

// Indexes is one or more networks, which a query asks at the same time.
type Indexes struct {
	indexes    []*fcindex.Index
	collection table.Batch
	rowOf      map[string]int // by id
}

// ReadIndexes reads index tables, no two of which may hold the same id.
func ReadIndexes(tables []table.Table) (*Indexes, error) {
	all := &Indexes{rowOf: map[string]int{}}
	var collections []table.Table
	for _, t := range tables {
		index, err := fcindex.Read(t)
		if err != nil {
			return nil, err
		}
		for _, id := range index.Documents.IDs {
			if _, taken := all.rowOf[id]; taken {
				return nil, t.Errorf("the id %q is in an earlier index too", id)
			}
			all.rowOf[id] = len(all.rowOf)
		}
		collection := table.Of(table.Meta{}, withIDsFirst(index.Documents.Rows, index.Documents.IDColumn, table.ID, documentPrefix))
		collection.Name = t.Name
		all.indexes, collections = append(all.indexes, index), append(collections, collection)
	}
	joined, err := table.Join(collections)
	if err != nil {
		return nil, fmt.Errorf("the documents of the indexes do not fit together: %w", err)
	}
	all.collection, err = joined.ReadAll()
	return all, err
}

// ask merges the networks' answers. Among equal scores, an earlier index ranks first.
func (x *Indexes) ask(query freecore.Query, seed uint64, number int) (merged answer, bloomMatches int64, err error) {
	merged.complete = true
	var matches []freecore.Match
	for _, index := range x.indexes {
		found, cost, err := index.Network.Search(query, seed, number)
		if err != nil {
			return answer{}, 0, err
		}
		matches = append(matches, found.Matches...)
		merged.cost, merged.complete = merged.cost.Beside(cost), merged.complete && found.Complete
		bloomMatches += int64(found.BloomMatches)
	}
	slices.SortStableFunc(matches, func(a, b freecore.Match) int { return cmp.Compare(b.Score, a.Score) })
	for _, match := range query.Best(matches) {
		merged.rows, merged.scores = append(merged.rows, x.rowOf[match.ID]), append(merged.scores, match.Score)
	}
	return merged, bloomMatches, nil
}
