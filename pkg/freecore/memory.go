package freecore

import (
	"slices"
	"sort"

	"gossipdex/pkg/freecore/overlay"
)

// Memory is a Store for one goroutine. Its zero value is empty.
type Memory struct {
	lists map[Slot]*heldList
}

type heldList struct {
	records Records
	last    Stamp
	count   int
	// removed is the stamps that are still to be taken out, so that a run of removals costs one pass.
	removed map[Stamp]bool
}

func (h *heldList) add(kind Kind, stamp Stamp, payload []byte) {
	h.records, h.last, h.count = h.records.with(kind, stamp, h.last, payload), stamp, h.count+1
}

func (h *heldList) settle(slot Slot) {
	if h.removed == nil {
		return
	}
	kept := heldList{records: make(Records, 0, len(h.records))}
	for stamp, payload := range (List{slot, h.records}).All() {
		if !h.removed[stamp] {
			kept.add(slot.Kind, stamp, payload)
		}
	}
	*h = kept
}

func (m *Memory) open(slot Slot) *heldList {
	held := m.lists[slot]
	if held == nil {
		if m.lists == nil {
			m.lists = map[Slot]*heldList{}
		}
		held = new(heldList)
		m.lists[slot] = held
	}
	return held
}

func (m *Memory) settled(slot Slot) heldList {
	held := m.lists[slot]
	if held == nil {
		return heldList{}
	}
	held.settle(slot)
	return *held
}

// Read implements Store.
func (m *Memory) Read(slot Slot) (Records, error) { return m.settled(slot).records, nil }

// Count implements Store.
func (m *Memory) Count(slot Slot) (int, error) { return m.settled(slot).count, nil }

// Write implements Store.
func (m *Memory) Write(edit *Edit) error {
	held := m.open(edit.Slot)
	switch edit.Op {
	case Remove:
		if held.removed == nil {
			held.removed = map[Stamp]bool{}
		}
		held.removed[edit.Stamp] = true
		return nil
	case Reset:
		*held = heldList{}
	}
	held.settle(edit.Slot)
	held.add(edit.Kind, edit.Stamp, edit.Payload)
	return nil
}

// Restore takes back a list that has passed Check, and shares its records until they change.
func (m *Memory) Restore(list List) {
	held := heldList{records: slices.Clip(list.Records)}
	for held.last = range list.All() {
		held.count++
	}
	*m.open(list.Slot) = held
}

// Sorted gives the lists that have records. Later writes do not change it.
func (m *Memory) Sorted() Sorted {
	all := make(Sorted, 0, len(m.lists))
	for slot, held := range m.lists {
		if held.settle(slot); held.count > 0 {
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
