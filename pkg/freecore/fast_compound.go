package freecore

import (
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
func (s Fast) SearchCompound(criteria Criteria, coordinator overlay.Key) QueryPlan {
	// Many plain keywords are cheaper to look up as a filter, and seldom lead to a list with further pages.
	if !criteria.IsCompound() && !criteria.Exact && wire.Size(criteria.Keywords) > s.Shape.BloomBits/8 {
		return s.Search(criteria, coordinator)
	}
	common := s.newSieve(&Check{coordinator, criteria})
	search := s.newSearch(common.check, &sieveRequest{sieve: common})
	var first []overlay.Envelope
	for i, head := range search.covers[0] {
		first = search.askHead(head, &sieveRequest{common, 1 + i}, first)
	}
	return QueryPlan{First: first, Next: search.next, isSettled: search.isSettled}
}

// sieve picks the filters that may fit some criteria. Only its check is sent, from which the rest follows.
type sieve struct {
	check   *Check
	clauses [][]Filter
	cover   keywords.Set // whose lists are asked first
}

func (s Fast) newSieve(check *Check) *sieve {
	made := &sieve{check: check}
	for _, either := range check.clauses() {
		made.clauses = append(made.clauses, batch.Map(either, s.Shape.Filter))
	}
	if covers := check.covers(); len(covers) > 0 {
		made.cover = covers[0]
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
	// rank is that of the list in the cover, from 1, or 0 if the request is not to be relayed.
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
func (m *sieveRequest) refer(candidates []candidate) (out []overlay.Envelope) {
	referrals := make(map[overlay.Key]*referral, len(candidates))
	for _, c := range candidates {
		if referrals[c.key] == nil {
			referrals[c.key] = &referral{sieveRequest: m}
			request := m.check.At(c.key).WithHint(c.holder)
			request.Message = referrals[c.key]
			out = append(out, request)
		}
		referrals[c.key].stamps = append(referrals[c.key].stamps, c.stamp)
	}
	for _, r := range referrals {
		slices.Sort(r.stamps)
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
// the cover are left to its list, so that each is judged once.
type referral struct {
	*sieveRequest
	stamps []Stamp // sorted
}

func (m *referral) Encode(e *wire.Encoder) {
	e.Uint(tagReferral)
	m.check.Encode(e)
	e.Uint(uint64(m.rank))
	e.Bytes(NewStamps(m.stamps))
}

func (m *referral) Serve(at Receiver) ([]overlay.Envelope, error) {
	return m.check.judge(at, func(stamp Stamp, description wire.Decoder) bool {
		_, isListed := slices.BinarySearch(m.stamps, stamp)
		return isListed && !hasOneOf(description, m.cover[:m.rank-1])
	})
}

// hasOneOf reads a stored description from a copy of its decoder.
func hasOneOf(description wire.Decoder, words keywords.Set) bool {
	return len(words) > 0 && slices.ContainsFunc(keywords.Decode(&description), words.Has)
}
