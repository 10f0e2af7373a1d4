package freecore

import (
	"cmp"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// A search that checks all its candidates need not go back to its coordinator to have them chosen.
// So the owner of a short list relays it to the further pages, and each page to the holders, who
// reply. That is three hops after the lookup, in place of five.

// SearchCompound implements CompoundScheme.
func (s Fast) SearchCompound(query Query, coordinator overlay.Key) QueryPlan {
	// Many plain keywords are cheaper to look up as a filter, and seldom lead to a list with further pages.
	if !query.IsCompound() && !query.Exact && wire.Size(query.Keywords) > s.Shape.BloomBits/8 {
		return s.Search(query.Criteria, coordinator)
	}
	common := s.newSieve(&Check{coordinator, query.Criteria})
	search := s.newSearch(common.check, common.covers, &sieveRequest{sieve: common})
	plan := QueryPlan{Next: search.next, isSettled: search.isSettled, holders: &search.holders}
	for i, keyword := range common.covers[0] {
		request := &sieveRequest{sieve: common}
		if query.needsAll() {
			request.rank = 1 + i
		}
		plan.First = search.askHead(keyword, request, plan.First)
	}
	return plan
}

// sieve picks the filters that may fit some criteria. Only its check is sent, from which the rest follows.
type sieve struct {
	check   *Check
	clauses [][]Filter
	covers  []keywords.Set
}

func (s Fast) newSieve(check *Check) *sieve {
	made := &sieve{check: check, covers: check.covers()}
	for _, either := range check.clauses() {
		made.clauses = append(made.clauses, batch.Map(either, s.Shape.Filter))
	}
	return made
}

func (s *sieve) passes(filter []byte) bool {
	for _, either := range s.clauses {
		if !slices.ContainsFunc(either, func(f Filter) bool { return f.Within(filter) }) {
			return false
		}
	}
	return true
}

// sieveRequest is a pageRequest that has all the criteria, so that it can be relayed.
type sieveRequest struct {
	*sieve
	// rank is that of the list in the first cover, from 1, or 0 if the request is not to be relayed.
	rank int
}

func (m *sieveRequest) Encode(e *wire.Encoder) {
	e.Uint(tagSieveRequest)
	m.check.Encode(e)
	e.Uint(uint64(m.rank))
}

// Serve leaves it to the coordinator to go on if the list is long, or if peers have no addresses to send to.
func (m *sieveRequest) Serve(at Receiver) ([]overlay.Envelope, error) {
	found, err := readCandidates(at, len(m.clauses[0][0]), m.passes)
	if err != nil {
		return nil, err
	}
	if m.rank == 0 || found.generations > fewGenerations || at.View == (overlay.NoView{}) {
		return ReplyTo(m.check.Coordinator, found), nil
	}
	pages, holders := found.askFurther(m), m.refer(found.candidates)
	notice := &relayed{key: at.Key, pages: len(pages), holders: len(holders)}
	return slices.Concat(ReplyTo(m.check.Coordinator, notice), pages, holders), nil
}

// refer gives one request for the candidates that share a filter.
func (m *sieveRequest) refer(candidates []candidate) []overlay.Envelope {
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.key, b.key) })
	stamps := batch.Map(candidates, func(c candidate) Stamp { return c.stamp })
	out := make([]overlay.Envelope, 0, len(candidates))
	first := 0
	for i, c := range candidates {
		if i+1 < len(candidates) && candidates[i+1].key == c.key {
			continue
		}
		slices.Sort(stamps[first : i+1])
		request := m.check.At(c.key).WithHint(c.holder)
		request.Message = &referral{m, stamps[first : i+1]}
		out = append(out, request)
		first = i + 1
	}
	return out
}

// relayed tells the coordinator how many more replies a page has asked for.
type relayed struct {
	key            overlay.Key
	pages, holders int
}

func (m *relayed) Encode(e *wire.Encoder) {
	e.Uint(tagRelayed)
	m.key.Encode(e)
	e.Uint(uint64(m.pages))
	e.Uint(uint64(m.holders))
}

// referral is a Check of the publications that one page lists. Those that have an earlier keyword of
// the first cover are left to its list, so that each is judged once; fastSearch says what follows from that.
type referral struct {
	*sieveRequest
	stamps []Stamp // sorted
}

func (m *referral) Encode(e *wire.Encoder) {
	e.Uint(tagReferral)
	m.check.Encode(e)
	e.Uint(uint64(m.rank))
	e.Uint(uint64(len(m.stamps)))
	for _, stamp := range m.stamps {
		e.Uint(uint64(stamp))
	}
}

func (m *referral) Serve(at Receiver) ([]overlay.Envelope, error) {
	return m.check.judge(at, m.stamps, m.covers[0][:m.rank-1])
}

// hasOneOf reads a stored description from a copy of its decoder.
func hasOneOf(description wire.Decoder, words keywords.Set) bool {
	return len(words) > 0 && slices.ContainsFunc(keywords.Decode(&description), words.Has)
}
