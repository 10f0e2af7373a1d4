package freecore

import (
	"slices"
	"sort"

	"gossipdex/pkg/freecore/overlay"
)

// MemoryStore is a Store for one goroutine. Its zero value is empty.
type MemoryStore struct {
	lists map[ListID]memoryList
	// removed is the stamps that are still to be taken out, so that a run of removals costs one pass.
	removed map[ListID]map[Stamp]bool
}

type memoryList struct {
	records Records
	last    Stamp
	count   int
}

func (h memoryList) with(kind Kind, stamp Stamp, payload []byte) memoryList {
	return memoryList{h.records.with(kind, stamp, h.last, payload), stamp, h.count + 1}
}

func (m *MemoryStore) set(listID ListID, held memoryList) {
	if m.lists == nil {
		m.lists, m.removed = map[ListID]memoryList{}, map[ListID]map[Stamp]bool{}
	}
	m.lists[listID] = held
}

// compacted is a list with its removals made.
func (m *MemoryStore) compacted(listID ListID) memoryList {
	held, removed := m.lists[listID], m.removed[listID]
	if removed == nil {
		return held
	}
	kept := memoryList{records: make(Records, 0, len(held.records))}
	for stamp, payload := range (List{listID, held.records}).All() {
		if !removed[stamp] {
			kept = kept.with(listID.Kind, stamp, payload)
		}
	}
	delete(m.removed, listID)
	m.set(listID, kept)
	return kept
}

// Read implements Store.
func (m *MemoryStore) Read(listID ListID) (Records, error) { return m.compacted(listID).records, nil }

// Count implements Store.
func (m *MemoryStore) Count(listID ListID) (int, error) { return m.compacted(listID).count, nil }

// Write implements Store.
func (m *MemoryStore) Write(edit *Edit) error {
	switch {
	case edit.Op == Add:
		m.set(edit.ListID, m.compacted(edit.ListID).with(edit.Kind, edit.Stamp, edit.Payload))
	case edit.Op == Reset:
		delete(m.removed, edit.ListID)
		m.set(edit.ListID, memoryList{}.with(edit.Kind, edit.Stamp, edit.Payload))
	case m.removed[edit.ListID] != nil:
		m.removed[edit.ListID][edit.Stamp] = true
	case m.lists[edit.ListID].count > 0:
		m.removed[edit.ListID] = map[Stamp]bool{edit.Stamp: true}
	}
	return nil
}

// Restore takes back a list that has passed Check, and shares its records until they change.
func (m *MemoryStore) Restore(list List) {
	held := memoryList{records: slices.Clip(list.Records)}
	for held.last = range list.All() {
		held.count++
	}
	m.set(list.ListID, held)
}

// Snapshot gives the lists that have records. Later writes do not change it.
func (m *MemoryStore) Snapshot() Snapshot {
	for listID := range m.removed {
		m.compacted(listID)
	}
	all := make(Snapshot, 0, len(m.lists))
	for listID, held := range m.lists {
		if held.count > 0 {
			all = append(all, List{listID, held.records})
		}
	}
	slices.SortFunc(all, func(a, b List) int { return a.Compare(b.ListID) })
	return all
}

// Snapshot is a Reader over lists in the order of their ids, which goroutines may share.
type Snapshot []List

func (s Snapshot) from(listID ListID) Snapshot {
	return s[sort.Search(len(s), func(i int) bool { return s[i].Compare(listID) >= 0 }):]
}

// Read implements Reader.
func (s Snapshot) Read(listID ListID) (Records, error) {
	if s = s.from(listID); len(s) > 0 && s[0].ListID == listID {
		return s[0].Records, nil
	}
	return nil, nil
}

// Scan implements Reader.
func (s Snapshot) Scan(kind Kind, arc overlay.Arc, visit func(List) error) error {
	for _, run := range arc.Unwrapped() {
		for _, list := range s.from(ListID{Kind: kind, Key: run.First}) {
			if list.Kind != kind || list.Key > run.Last {
				break
			}
			if err := visit(list); err != nil {
				return err
			}
		}
	}
	return nil
}
