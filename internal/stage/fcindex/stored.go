package fcindex

import (
	"cmp"
	"sort"
	"sync/atomic"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/table"
)

// storedLists is the lists of a block, in the order of their ids. A search wants few of them, so
// they stay in their columns, and each is checked when it is first used. Goroutines may share it.
type storedLists struct {
	row          table.Batch // which errors name
	kinds, ranks []uint32
	keys, chunks []uint64
	records      [][]byte
	isChecked    []atomic.Bool
}

func readLists(row table.Batch) (*storedLists, error) {
	lists, err := openStructs(row.Column(listsColumn))
	if err != nil {
		return nil, err
	}
	kinds, kindsErr := table.Numbers[uint32](lists.Column(kindField))
	ranks, ranksErr := table.Numbers[uint32](lists.Column(rankField))
	keys, keysErr := table.Numbers[uint64](lists.Column(keyField))
	chunks, chunksErr := table.Numbers[uint64](lists.Column(chunkField))
	records, recordsErr := lists.Column(recordsField).Blobs()
	if err := cmp.Or(kindsErr, ranksErr, keysErr, chunksErr, recordsErr); err != nil {
		return nil, err
	}
	s := &storedLists{row, kinds, ranks, keys, chunks, records, make([]atomic.Bool, len(records))}
	for i := 1; i < s.len(); i++ {
		if (kinds[i-1] != kinds[i] || keys[i-1] >= keys[i]) && s.listID(i-1).Compare(s.listID(i)) >= 0 {
			return nil, row.Errorf(0, "damaged index: its lists are out of order")
		}
	}
	return s, nil
}

func (s *storedLists) len() int { return len(s.records) }

func (s *storedLists) listID(i int) freecore.ListID {
	return freecore.ListID{Kind: freecore.Kind(s.kinds[i]), Rank: s.ranks[i], Key: overlay.Key(s.keys[i]), Chunk: freecore.Chunk(s.chunks[i])}
}

func (s *storedLists) list(i int) (freecore.List, error) {
	list := freecore.List{ListID: s.listID(i), Records: s.records[i]}
	if !s.isChecked[i].Load() {
		if err := list.Check(); err != nil {
			return freecore.List{}, s.row.Errorf(0, "damaged index: %w", err)
		}
		s.isChecked[i].Store(true)
	}
	return list, nil
}

// visit calls do on each list of a kind with a key from first to last.
func (s *storedLists) visit(kind freecore.Kind, run overlay.Arc, do func(freecore.List) error) error {
	i := sort.Search(s.len(), func(i int) bool {
		return s.kinds[i] > uint32(kind) || s.kinds[i] == uint32(kind) && s.keys[i] >= uint64(run.First)
	})
	for ; i < s.len() && s.kinds[i] == uint32(kind) && s.keys[i] <= uint64(run.Last); i++ {
		list, err := s.list(i)
		if err == nil {
			err = do(list)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *storedLists) all() (_ freecore.Snapshot, err error) {
	lists := make(freecore.Snapshot, s.len())
	for i := 0; i < len(lists) && err == nil; i++ {
		lists[i], err = s.list(i)
	}
	return lists, err
}
