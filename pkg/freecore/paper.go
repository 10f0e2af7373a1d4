package freecore

import (
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Paper is FreeCore as its authors describe it. A filter is cut into chunks, and each goes, as a
// fragment (chunk, rank, stamp), to the peer that owns the chunk's value. A search walks the peers
// that may hold matching fragments, and reassembles filters by stamp.
type Paper struct{ Shape Shape }

// Publish is Algorithm 1.
func (s Paper) Publish(publication Publication, op Op) []overlay.Envelope {
	filter := s.Shape.Filter(publication.Keywords)
	out := append(make([]overlay.Envelope, 0, 1+s.Shape.Ranks()), publication.Under(filter.Key(), op).Envelope())
	for rank, chunk := range s.Shape.Chunks(filter) {
		edit := Edit{ListID: ListID{Kind: Chunks, Key: chunk.Key(), Rank: uint32(rank), Chunk: chunk}, Op: op, Stamp: publication.Stamp}
		out = append(out, edit.Envelope())
	}
	return out
}

// Search is Algorithm 2, and then the loop of Algorithm 3 with all its requests sent at once.
func (s Paper) Search(criteria Criteria, coordinator overlay.Key) QueryPlan {
	if criteria.Exact {
		return (&Check{coordinator, criteria}).exactPlan(s.Shape.Filter(criteria.Keywords))
	}
	return s.SearchCompound(Query{Criteria: criteria}, coordinator)
}

// SearchCompound implements CompoundScheme, by a walk for each set of keywords in the first clause.
func (s Paper) SearchCompound(query Query, coordinator overlay.Key) (plan QueryPlan) {
	for _, words := range query.clauses()[0] {
		walk, first := newWalk(s.Shape, s.Shape.Filter(words), coordinator)
		plan.First = append(plan.First, overlay.Envelope{To: first, Message: walk})
	}
	check, asked := &Check{coordinator, query.Criteria}, map[Filter]bool{}
	plan.Next = func(reply wire.Message) (out []overlay.Envelope) {
		for _, filter := range reply.(located) {
			if !asked[filter] {
				asked[filter] = true
				out = append(out, check.At(filter.Key()))
			}
		}
		return out
	}
	return plan
}

func (w *walk) Encode(e *wire.Encoder) {
	e.Uint(tagWalk)
	w.coordinator.Encode(e)
	e.Raw([]byte(w.filter))
	e.Uint(uint64(w.finished))
	e.Uint(uint64(len(w.visited)))
	for _, arc := range w.visited {
		arc.First.Encode(e)
		arc.Last.Encode(e)
	}
	e.Bytes(w.container.encoded)
}

// located tells the coordinator which filters a walk reassembled.
type located []Filter

func (m located) Encode(e *wire.Encoder) {
	e.Uint(tagLocated)
	e.Uint(uint64(len(m)))
	for _, filter := range m {
		e.Raw([]byte(filter))
	}
}
