package freecore

import (
	"cmp"
	"encoding/binary"
	"slices"

	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

const (
	// fewGenerations is as many as a search reads, in 14 pages, without looking for a shorter list.
	// Those cost about as many messages as two more lookups and a shorter list would.
	fewGenerations = 3
	// spareCovers is how many other covers it then looks at, however many keywords it has.
	spareCovers = 2
)

// Search reads the list of the query's longest keyword, and asks the holders of the filters that fit.
func (s Fast) Search(criteria Criteria, coordinator overlay.Key) QueryPlan {
	filter, check := s.Shape.Filter(criteria.Keywords), &Check{coordinator, criteria}
	if criteria.Exact {
		return check.exactPlan(filter)
	}
	search := s.newSearch(check, criteria.covers(), &pageRequest{coordinator, filter})
	return QueryPlan{First: search.askHead(search.covers[0][0], search.request, nil), Next: search.next, holders: &search.holders}
}

// fastSearch reads the lists of its first cover. If their heads show some to be long, it looks at
// the heads of the spare covers too, and reads the cover that has the fewest pages left.
type fastSearch struct {
	request        wire.Message // for a page
	holders        holderSelector
	covers         []keywords.Set
	scheme         Fast
	hasAskedSpares bool

	// isAwaited has each head that was asked, and unread those that have replied and may not be needed.
	isAwaited    map[overlay.Key]bool
	unread       map[overlay.Key]*page
	headsAwaited int
	// relayedPages is how many further pages were relayed to, less those that have replied.
	relayedPages int
}

func (s Fast) newSearch(check *Check, covers []keywords.Set, request wire.Message) *fastSearch {
	search := &fastSearch{request: request, scheme: s, covers: Best(covers, 1+spareCovers), isAwaited: map[overlay.Key]bool{}, unread: map[overlay.Key]*page{}}
	search.holders = holderSelector{check: check, hashes: s.Shape.Hashes, asked: map[overlay.Key]bool{}}
	return search
}

// askHead appends to out a request for the head of a keyword's list, unless that has had one.
func (s *fastSearch) askHead(keyword string, request wire.Message, out []overlay.Envelope) []overlay.Envelope {
	head := s.scheme.listOf(keyword)
	if _, wasAsked := s.isAwaited[head]; wasAsked {
		return out
	}
	s.isAwaited[head] = true
	s.headsAwaited++
	return append(out, overlay.Envelope{To: head, Message: request})
}

func (s *fastSearch) next(reply wire.Message) []overlay.Envelope {
	if notice, isRelayed := reply.(*relayed); isRelayed {
		if !s.isAwaited[notice.key] {
			s.relayedPages--
			return nil
		}
		s.relayedPages += notice.pages
		return s.afterHead(notice.key)
	}
	switch arrived := reply.(*page); {
	case !s.isAwaited[arrived.key]:
		return s.holders.ask(arrived.candidates)
	case arrived.generations <= fewGenerations && !s.hasAskedSpares:
		return append(s.read(arrived), s.afterHead(arrived.key)...)
	default:
		s.unread[arrived.key] = arrived
		return s.afterHead(arrived.key)
	}
}

// afterHead goes on once the last head has replied, if some list is still to be read.
func (s *fastSearch) afterHead(head overlay.Key) (out []overlay.Envelope) {
	s.isAwaited[head] = false
	s.headsAwaited--
	if s.headsAwaited > 0 || len(s.unread) == 0 {
		return nil
	}
	s.hasAskedSpares = true
	for _, spare := range slices.Concat(s.covers[1:]...) {
		out = s.askHead(spare, s.request, out)
	}
	if len(out) > 0 {
		return out
	}
	for _, keyword := range slices.MinFunc(s.covers, func(a, b keywords.Set) int { return cmp.Compare(s.pagesLeft(a), s.pagesLeft(b)) }) {
		if head := s.unread[s.scheme.listOf(keyword)]; head != nil {
			out = append(out, s.read(head)...)
		}
	}
	return out
}

func (s *fastSearch) pagesLeft(cover keywords.Set) (pages int) {
	for _, keyword := range cover {
		if head := s.unread[s.scheme.listOf(keyword)]; head != nil {
			pages += 2<<head.generations - 1
		}
	}
	return pages
}

func (s *fastSearch) read(head *page) []overlay.Envelope {
	delete(s.unread, head.key)
	return append(s.holders.ask(head.candidates), head.askFurther(s.request)...)
}

func (s *fastSearch) isSettled() bool { return s.headsAwaited == 0 && s.relayedPages == 0 }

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
	reply, err := readCandidates(at, len(m.filter), m.filter.Within)
	if err != nil {
		return nil, err
	}
	return ReplyTo(m.coordinator, reply), nil
}

// readCandidates gives the receiver's page, with the fragments whose filters fit.
func readCandidates(at Receiver, filterBytes int, fits func(filter []byte) bool) (*page, error) {
	list, listErr := at.List(Fragments)
	reply, pageErr := readPage(at)
	if err := cmp.Or(listErr, pageErr); err != nil {
		return nil, err
	}
	for stamp, payload := range list.All() {
		if len(payload) != filterBytes+keyBytes {
			return nil, ErrMalformed
		}
		filter, holder := payload[:filterBytes], payload[filterBytes:]
		if fits(filter) {
			reply.candidates = append(reply.candidates, newCandidate(stamp, Filter(filter), holder))
		}
	}
	return reply, nil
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
	stamp       Stamp // which a page does not send
}

func newCandidate(stamp Stamp, filter Filter, holder []byte) candidate {
	return candidate{filter.Key(), overlay.Key(binary.LittleEndian.Uint64(holder)), uint8(min(filter.ones(), maxBits)), stamp}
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
