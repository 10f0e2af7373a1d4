package indexing

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Hypercube has each keyword set one of r = 8 bits, and stores a publication at that vertex. A
// search spreads from the query's vertex over the sub-cube above it, along a binomial tree.
type Hypercube struct{}

type vertex uint8

func vertexOf(words keywords.Set) (v vertex) {
	for _, word := range words.Unmarked() {
		v |= 1 << (xxh3.HashString(word) % 8)
	}
	return v
}

func (v vertex) key() overlay.Key { return overlay.Hash([]byte{byte(v)}) }

// Publish implements freecore.Scheme.
func (Hypercube) Publish(p freecore.Publication, op freecore.Op) []overlay.Envelope {
	return []overlay.Envelope{p.Under(vertexOf(p.Keywords).key(), op).Envelope()}
}

// Search implements freecore.Scheme.
func (Hypercube) Search(criteria freecore.Criteria, coordinator overlay.Key) freecore.QueryPlan {
	root := visit{check: &freecore.Check{Coordinator: coordinator, Criteria: criteria}, at: vertexOf(criteria.Required())}
	if !criteria.Exact || criteria.IsCompound() {
		root.free = ^root.at
	}
	return freecore.QueryPlan{First: []overlay.Envelope{root.envelope()}, Extra: 1<<bits.OnesCount8(uint8(root.free)) - 1}
}

// SearchCompound implements freecore.CompoundScheme. With no required keyword, it visits the whole cube.
func (h Hypercube) SearchCompound(query freecore.Query, coordinator overlay.Key) freecore.QueryPlan {
	return h.Search(query.Criteria, coordinator)
}

// visit asks a vertex to reply, and to pass the query on to all that add some of the free bits.
type visit struct {
	check    *freecore.Check
	at, free vertex
}

func (m visit) envelope() overlay.Envelope {
	envelope := m.check.At(m.at.key())
	envelope.Message = m
	return envelope
}

func (m visit) Encode(e *wire.Encoder) {
	e.Uint(tagVisit)
	e.Raw([]byte{byte(m.at), byte(m.free)})
	m.check.Encode(e)
}

func (m visit) Serve(at freecore.Receiver) ([]overlay.Envelope, error) {
	out, err := m.check.Serve(at)
	for free := m.free; free != 0; {
		bit := free & -free
		free &^= bit
		out = append(out, visit{m.check, m.at | bit, free}.envelope())
	}
	return out, err
}
