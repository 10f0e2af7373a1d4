package freecore

import (
	"encoding/binary"

	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Fast cuts a filter by what set its bits, where Paper cuts it by position: a piece is the filter
// of one keyword. A query can name such a piece exactly, so it needs no walk over supersets, and
// the overlay needs no order among its keys. A fragment (stamp, whole filter, holder's address) is
// listed under each piece, so one list, however many keywords a query has, gives every candidate.
type Fast struct{ Shape Shape }

// listOf is the key of the fragments whose filters have a keyword's bits.
func (s Fast) listOf(word string) overlay.Key {
	// The mark keeps a list apart from the publications that have this keyword alone.
	return overlay.Hash(append([]byte(s.Shape.Filter(keywords.Set{word})), 0))
}

// Publish sends the publication to its holder, which indexes it.
func (s Fast) Publish(publication Publication, op Op) []overlay.Envelope {
	filter := s.Shape.Filter(publication.Keywords)
	return []overlay.Envelope{{To: filter.Key(), Class: Publications.Class(), Message: &storeRequest{publication, op, s, filter}}}
}

// storeRequest asks a holder to add or remove a publication and its fragments.
type storeRequest struct {
	publication Publication
	op          Op
	// These follow from the network's shape, so they are not sent.
	scheme Fast
	filter Filter
}

func (m *storeRequest) Encode(e *wire.Encoder) {
	e.Uint(tagStoreRequest)
	e.Uint(uint64(m.op))
	e.Uint(uint64(m.publication.Stamp))
	m.publication.Encode(e)
}

func (m *storeRequest) apply(key overlay.Key, view overlay.View, store Store) ([]overlay.Envelope, error) {
	lists := batch.Map(m.publication.Keywords.Unmarked(), m.scheme.listOf)
	entry := &fragment{op: m.op, stamp: m.publication.Stamp, payload: binary.LittleEndian.AppendUint64([]byte(m.filter), uint64(view.Address()))}
	out := entry.toEach(lists, make([]overlay.Envelope, 0, len(lists)+1))
	return m.publication.Under(key, m.op).write(store, out)
}
