package indexing

import (
	"slices"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Parallel fetches the lists of all of a query's keywords at once, and intersects them at home.
// One list comes with its ids, and the others as stamps alone.
type Parallel struct{ plainLists }

// Search implements freecore.Scheme.
func (Parallel) Search(criteria freecore.Criteria, coordinator overlay.Key) freecore.QueryPlan {
	var plan freecore.QueryPlan
	for i, key := range listsOf(criteria.Keywords) {
		plan.First = append(plan.First, overlay.Envelope{To: key, Message: fetch{coordinator, i == 0}})
	}
	var common []posting
	var others []stamps
	awaited := len(plan.First)
	plan.Next = func(reply wire.Message) []overlay.Envelope {
		if list := reply.(fetched); list.withIDs {
			common = list.postings
		} else {
			others = append(others, stampsOf(list.postings))
		}
		awaited--
		if awaited > 0 {
			return nil
		}
		for _, other := range others {
			common = slices.DeleteFunc(common, func(p posting) bool { return !other.has(p) })
		}
		return newQueryHeader(criteria, coordinator).answer(common) // to itself, which is free
	}
	return plan
}

type fetch struct {
	coordinator overlay.Key
	withIDs     bool
}

func (m fetch) Encode(e *wire.Encoder) {
	e.Uint(tagFetch)
	m.coordinator.Encode(e)
	e.Bool(m.withIDs)
}

func (m fetch) Serve(at freecore.Receiver) ([]overlay.Envelope, error) {
	postings, err := readPostings(at, func(posting) bool { return true })
	return freecore.ReplyTo(m.coordinator, fetched{m.withIDs, postings}), err
}

type fetched struct {
	withIDs  bool
	postings []posting
}

func (m fetched) Encode(e *wire.Encoder) {
	e.Uint(tagFetched)
	stampsOf(m.postings).Encode(e)
	if e.Bool(m.withIDs) {
		for _, p := range m.postings {
			p.Encode(e)
		}
	}
}
