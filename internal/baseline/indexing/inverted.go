package indexing

import (
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// plainLists publishes in a list for each keyword.
type plainLists struct{}

// Publish implements freecore.Scheme.
func (plainLists) Publish(p freecore.Publication, op freecore.Op) []overlay.Envelope {
	return post(p, op, "")
}

// Inverted visits the lists of a query's keywords in turn, and carries their intersection along.
type Inverted struct{ plainLists }

// Search implements freecore.Scheme.
func (Inverted) Search(criteria freecore.Criteria, coordinator overlay.Key) freecore.QueryPlan {
	return startChain(criteria, coordinator, "")
}

// Proof is Inverted with the filter of its description in each posting. Only those whose filters
// fit the query's are carried along.
type Proof struct{ Shape freecore.Shape }

// Publish implements freecore.Scheme.
func (s Proof) Publish(p freecore.Publication, op freecore.Op) []overlay.Envelope {
	return post(p, op, s.Shape.Filter(p.Keywords))
}

// Search implements freecore.Scheme.
func (s Proof) Search(criteria freecore.Criteria, coordinator overlay.Key) freecore.QueryPlan {
	return startChain(criteria, coordinator, s.Shape.Filter(criteria.Keywords))
}

// chain goes from list to list.
type chain struct {
	queryHeader
	ahead  []overlay.Key
	filter freecore.Filter // for the first list of Proof; after that, all that is carried fits it
	common stamps          // empty only on the way to the first list
}

func startChain(criteria freecore.Criteria, coordinator overlay.Key, filter freecore.Filter) freecore.QueryPlan {
	lists := listsOf(criteria.Keywords)
	first := chain{queryHeader: newQueryHeader(criteria, coordinator), ahead: lists[1:], filter: filter}
	return freecore.QueryPlan{First: []overlay.Envelope{{To: lists[0], Message: first}}}
}

func (m chain) Encode(e *wire.Encoder) {
	e.Uint(tagChain)
	m.queryHeader.Encode(e)
	wire.EncodeList(e, m.ahead)
	m.common.Encode(e)
	if len(m.common) == 0 {
		e.Raw([]byte(m.filter))
	}
}

func (m chain) Serve(at freecore.Receiver) ([]overlay.Envelope, error) {
	keep := m.common.has
	if len(m.common) == 0 {
		keep = func(p posting) bool { return len(p.filter) != len(m.filter) || m.filter.Within(p.filter) }
	}
	common, err := readPostings(at, keep)
	if len(common) == 0 || len(m.ahead) == 0 {
		return m.answer(common), err
	}
	return []overlay.Envelope{{To: m.ahead[0], Message: chain{queryHeader: m.queryHeader, ahead: m.ahead[1:], common: stampsOf(common)}}}, err
}
