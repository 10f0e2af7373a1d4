package freecore

import (
	"cmp"
	"encoding/binary"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

const (
	// fewGenerations is as many as a search reads, in 6 pages, without looking for a shorter list.
	fewGenerations = 2
	// spareLists is how many other lists it then looks at, however many keywords it has.
	spareLists = 2
)

// Search reads the list of the query's longest keyword, and asks the holders of the filters that fit.
func (s Fast) Search(criteria Criteria, coordinator overlay.Key) QueryPlan {
	filter, check := s.Shape.Filter(criteria.Keywords), &Check{coordinator, criteria}
	if criteria.Exact {
		return check.exactPlan(filter)
	}
	lists := batch.Map(Best(criteria.Keywords.LongestFirst(), 1+spareLists), s.listOf)
	search := &fastSearch{request: &pageRequest{coordinator, filter}, spare: lists[1:]}
	search.holders = holderSelector{check: check, hashes: s.Shape.Hashes, asked: map[overlay.Key]bool{}}
	return QueryPlan{First: search.askHeads(lists[:1]), Next: search.next, holders: &search.holders}
}

// fastSearch first chooses a list by its head page, and then reads the rest of it.
type fastSearch struct {
	request      *pageRequest
	holders      holderSelector
	spare        []overlay.Key // lists not yet looked at
	heads        []*page
	headsAwaited int
}

func (s *fastSearch) askHeads(lists []overlay.Key) []overlay.Envelope {
	s.headsAwaited = len(lists)
	return batch.Map(lists, func(key overlay.Key) overlay.Envelope { return overlay.Envelope{To: key, Message: s.request} })
}

// askFurther sends a request to each page that follows a head.
func (m *page) askFurther(message wire.Message) (out []overlay.Envelope) {
	for number := uint64(2); number < 2<<m.generations; number++ {
		request := overlay.Envelope{To: pageKey(m.key, number), Message: message}
		if owner, known := m.owners[number]; known {
			request = request.WithHint(owner)
		}
		out = append(out, request)
	}
	return out
}

func (s *fastSearch) next(reply wire.Message) []overlay.Envelope {
	arrived := reply.(*page)
	if s.headsAwaited == 0 {
		return s.holders.ask(arrived.candidates)
	}
	s.heads = append(s.heads, arrived)
	s.headsAwaited--
	if s.headsAwaited > 0 {
		return nil
	}
	if spare := s.spare; len(spare) > 0 && arrived.generations > fewGenerations {
		s.spare = nil
		return s.askHeads(spare)
	}
	shortest := slices.MinFunc(s.heads, func(a, b *page) int { return cmp.Compare(a.generations, b.generations) })
	return append(s.holders.ask(shortest.candidates), shortest.askFurther(s.request)...)
}

// pageRequest asks which fragments on a page have all the bits of a filter.
type pageRequest struct {
	coordinator overlay.Key
	filter      Filter
}

func (m *pageRequest) Encode(e *wire.Encoder) {
	e.Uint(tagPageRequest)
	m.coordinator.Encode(e)
	e.Raw([]byte(m.filter))
}

// readPage starts a reply with what the receiver knows of further pages.
func readPage(at Receiver) (*page, error) {
	further, furtherErr := readOverflow(at.Lists.Read, at.Key)
	owners, ownersErr := at.List(PageOwners)
	if err := cmp.Or(furtherErr, ownersErr); err != nil {
		return nil, err
	}
	reply := &page{key: at.Key, generations: further.generations, owners: map[uint64]overlay.Key{}}
	for number, payload := range owners.All() {
		if len(payload) != keyBytes {
			return nil, ErrMalformed
		}
		reply.owners[uint64(number)] = overlay.Key(binary.LittleEndian.Uint64(payload))
	}
	return reply, nil
}

func (m *pageRequest) Serve(at Receiver) ([]overlay.Envelope, error) {
	list, listErr := at.List(Fragments)
	reply, pageErr := readPage(at)
	if err := cmp.Or(listErr, pageErr); err != nil {
		return nil, err
	}
	for _, payload := range list.All() {
		if len(payload) != len(m.filter)+keyBytes {
			return nil, ErrMalformed
		}
		filter, holder := payload[:len(m.filter)], payload[len(m.filter):]
		if m.filter.Within(filter) {
			reply.candidates = append(reply.candidates, newCandidate(Filter(filter), holder))
		}
	}
	return ReplyTo(m.coordinator, reply), nil
}

// page answers a pageRequest.
type page struct {
	key         overlay.Key
	generations uint64                 // of the further pages, if this is a head
	owners      map[uint64]overlay.Key // of those, by page
	candidates  []candidate
}

// candidate is the key of a filter that fits, and the peer that held it when it was published.
type candidate struct {
	key, holder overlay.Key
	bits        uint8 // that are set in the filter
}

func newCandidate(filter Filter, holder []byte) candidate {
	return candidate{filter.Key(), overlay.Key(binary.LittleEndian.Uint64(holder)), uint8(min(filter.ones(), maxBits))}
}

func (m *page) Encode(e *wire.Encoder) {
	e.Uint(tagPage)
	m.key.Encode(e)
	e.Uint(m.generations)
	for number := uint64(2); number < 2<<m.generations; number++ {
		owner, known := m.owners[number]
		if e.Bool(known) {
			owner.Encode(e)
		}
	}
	e.Uint(uint64(len(m.candidates)))
	for _, c := range m.candidates {
		c.key.Encode(e)
		c.holder.Encode(e)
		e.Uint(uint64(c.bits))
	}
}
