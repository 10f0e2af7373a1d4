package freecore

import (
	"slices"
	"sort"

	"gossipdex/pkg/freecore/overlay"
)

// MemoryStore is a Store for one goroutine. Its zero value is empty.
type MemoryStore struct {
	lists map[ListID]ListBuilder
	// removed is the stamps that are still to be taken out, so that a run of removals costs one pass.
	removed map[ListID]map[Stamp]bool
}

func (m *MemoryStore) set(id ListID, list ListBuilder) {
	if m.lists == nil {
		m.lists = map[ListID]ListBuilder{}
		m.removed = map[ListID]map[Stamp]bool{}
	}
	m.lists[id] = list
}

// compacted is a list with its removals made.
func (m *MemoryStore) compacted(id ListID) ListBuilder {
	held, removed := m.lists[id], m.removed[id]
	if removed == nil {
		return held
	}
	kept := ListBuilder{Records: make(Records, 0, len(held.Records))}
	for stamp, payload := range (List{id, held.Records}).All() {
		if !removed[stamp] {
			kept.Add(id.Kind, stamp, payload)
		}
	}
	delete(m.removed, id)
	m.lists[id] = kept
	return kept
}

// Read implements Store.
func (m *MemoryStore) Read(id ListID) (Records, error) { return m.compacted(id).Records, nil }

// Count implements Store.
func (m *MemoryStore) Count(id ListID) (int, error) { return m.compacted(id).count, nil }

// Write implements Store.
func (m *MemoryStore) Write(edit *Edit) error {
	switch id := edit.ListID; {
	case edit.Op != Remove:
		list := m.compacted(id)
		if edit.Op == Reset {
			list = ListBuilder{}
		}
		list.Add(edit.Kind, edit.Stamp, edit.Payload)
		m.set(id, list)
	case m.removed[id] != nil:
		m.removed[id][edit.Stamp] = true
	case m.lists[id].count > 0:
		m.removed[id] = map[Stamp]bool{edit.Stamp: true}
	}
	return nil
}

// Restore takes back a list that has passed Check, and shares its records until they change.
func (m *MemoryStore) Restore(list List) {
	held := ListBuilder{Records: slices.Clip(list.Records)}
	for stamp := range list.All() {
		held.last = stamp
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
			all = append(all, List{listID, held.Records})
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
	if rest := s.from(listID); len(rest) > 0 && rest[0].ListID == listID {
		return rest[0].Records, nil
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
