package freecore

import (
	"slices"
	"sort"

	"gossipdex/pkg/freecore/overlay"
)

// Memory is a Store for one goroutine. Its zero value is empty.
type Memory struct {
	lists map[Slot]heldList
	// removed is the stamps that are still to be taken out, so that a run of removals costs one pass.
	removed map[Slot]map[Stamp]bool
}

type heldList struct {
	records Records
	last    Stamp
	count   int
}

func (h heldList) with(kind Kind, stamp Stamp, payload []byte) heldList {
	return heldList{h.records.with(kind, stamp, h.last, payload), stamp, h.count + 1}
}

func (m *Memory) set(slot Slot, held heldList) {
	if m.lists == nil {
		m.lists, m.removed = map[Slot]heldList{}, map[Slot]map[Stamp]bool{}
	}
	m.lists[slot] = held
}

// settled is a list with its removals made.
func (m *Memory) settled(slot Slot) heldList {
	held, removed := m.lists[slot], m.removed[slot]
	if removed == nil {
		return held
	}
	kept := heldList{records: make(Records, 0, len(held.records))}
	for stamp, payload := range (List{slot, held.records}).All() {
		if !removed[stamp] {
			kept = kept.with(slot.Kind, stamp, payload)
		}
	}
	delete(m.removed, slot)
	m.set(slot, kept)
	return kept
}

// Read implements Store.
func (m *Memory) Read(slot Slot) (Records, error) { return m.settled(slot).records, nil }

// Count implements Store.
func (m *Memory) Count(slot Slot) (int, error) { return m.settled(slot).count, nil }

// Write implements Store.
func (m *Memory) Write(edit *Edit) error {
	switch {
	case edit.Op == Add:
		m.set(edit.Slot, m.settled(edit.Slot).with(edit.Kind, edit.Stamp, edit.Payload))
	case edit.Op == Reset:
		delete(m.removed, edit.Slot)
		m.set(edit.Slot, heldList{}.with(edit.Kind, edit.Stamp, edit.Payload))
	case m.removed[edit.Slot] != nil:
		m.removed[edit.Slot][edit.Stamp] = true
	case m.lists[edit.Slot].count > 0:
		m.removed[edit.Slot] = map[Stamp]bool{edit.Stamp: true}
	}
	return nil
}

// Restore takes back a list that has passed Check, and shares its records until they change.
func (m *Memory) Restore(list List) {
	held := heldList{records: slices.Clip(list.Records)}
	for held.last = range list.All() {
		held.count++
	}
	m.set(list.Slot, held)
}

// Sorted gives the lists that have records. Later writes do not change it.
func (m *Memory) Sorted() Sorted {
	for slot := range m.removed {
		m.settled(slot)
	}
	all := make(Sorted, 0, len(m.lists))
	for slot, held := range m.lists {
		if held.count > 0 {
			all = append(all, List{slot, held.records})
		}
	}
	slices.SortFunc(all, func(a, b List) int { return a.Compare(b.Slot) })
	return all
}

// Sorted is a Reader over lists in the order of their slots, which goroutines may share.
type Sorted []List

func (s Sorted) from(slot Slot) Sorted {
	return s[sort.Search(len(s), func(i int) bool { return s[i].Compare(slot) >= 0 }):]
}

// Read implements Reader.
func (s Sorted) Read(slot Slot) (Records, error) {
	if s = s.from(slot); len(s) > 0 && s[0].Slot == slot {
		return s[0].Records, nil
	}
	return nil, nil
}

// Scan implements Reader.
func (s Sorted) Scan(kind Kind, arc overlay.Arc, visit func(List) error) error {
	for _, run := range arc.Unwrapped() {
		for _, list := range s.from(Slot{Kind: kind, Key: run.First}) {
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
