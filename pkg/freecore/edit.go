package freecore

import (
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Op is what an edit does.
type Op uint8

// The operations.
const (
	Add    Op = iota
	Remove    // every record with the stamp
	Reset     // the list, to this one record
	ops
)

// Edit is the change of one record in one list.
type Edit struct {
	ListID
	Op      Op
	Stamp   Stamp
	Payload []byte
}

// Encode leaves out the key, which is on the envelope.
func (m *Edit) Encode(e *wire.Encoder) {
	e.Uint(tagEdit)
	e.Uint(uint64(m.Kind)*uint64(ops) + uint64(m.Op))
	e.Uint(uint64(m.Stamp))
	switch {
	case m.Kind == Chunks:
		e.Uint(uint64(m.Chunk))
		e.Uint(uint64(m.Rank))
	case m.Op != Remove:
		e.Bytes(m.Payload)
	}
}

// Envelope addresses the edit to the owner of its list.
func (m *Edit) Envelope() overlay.Envelope {
	return overlay.Envelope{To: m.Key, Class: m.Kind.Class(), Message: m}
}

func (m *Edit) apply(_ overlay.Key, _ overlay.View, store Store) ([]overlay.Envelope, error) {
	return m.write(store, nil)
}

// write makes the edit, and appends to out the envelope that has the other owners make it too.
func (m *Edit) write(store Store, out []overlay.Envelope) ([]overlay.Envelope, error) {
	copies := m.Envelope()
	copies.Route = overlay.Copy
	return append(out, copies), store.Write(m)
}
