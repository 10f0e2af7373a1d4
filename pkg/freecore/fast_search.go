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
//
// It finds every match because it ends with all the lists of one cover read. A relayed list counts
// as read only for the first cover, since it leaves some documents to that cover's earlier lists.
// A spare cover that shares such a list has it asked again.
type fastSearch struct {
	request        wire.Message // for a page, which is not relayed
	holders        holderSelector
	covers         []keywords.Set
	scheme         Fast
	hasAskedSpares bool

	lists        map[overlay.Key]listState // by the keys of their heads
	heads        map[overlay.Key]*page     // of the lists that are unread
	headsAwaited int
	// relayedPages is how many further pages were relayed to, less those that have replied.
	relayedPages int
}

// listState is how far a search has come with one list.
type listState int

const (
	listUnasked listState = iota // also what the key of a further page gives
	listAwaited                  // its head has not replied
	listUnread                   // its head has replied, and the rest may not be needed
	listRelayed                  // its owner has seen to what the first cover needs of it
	listRead                     // all its pages were asked
)

func (s Fast) newSearch(check *Check, covers []keywords.Set, request wire.Message) *fastSearch {
	return &fastSearch{
		request: request,
		holders: holderSelector{check: check, mostNamed: check.mostNamed(), hashes: s.Shape.Hashes, asked: map[overlay.Key]bool{}},
		covers:  Best(covers, 1+spareCovers),
		scheme:  s,
		lists:   map[overlay.Key]listState{},
		heads:   map[overlay.Key]*page{},
	}
}

// askHead appends to out a request for the head of a keyword's list, unless one has been sent that serves any cover.
func (s *fastSearch) askHead(keyword string, request wire.Message, out []overlay.Envelope) []overlay.Envelope {
	head := s.scheme.listOf(keyword)
	if state := s.lists[head]; state != listUnasked && state != listRelayed {
		return out
	}
	s.lists[head] = listAwaited
	s.headsAwaited++
	return append(out, overlay.Envelope{To: head, Message: request})
}

func (s *fastSearch) next(reply wire.Message) []overlay.Envelope {
	if notice, isRelayed := reply.(*relayed); isRelayed {
		return s.takeNotice(notice)
	}
	switch arrived := reply.(*page); {
	case s.lists[arrived.key] != listAwaited:
		return s.holders.ask(arrived.candidates)
	case arrived.generations <= fewGenerations && !s.hasAskedSpares:
		return append(s.read(arrived), s.afterHead()...)
	default:
		s.lists[arrived.key] = listUnread
		s.heads[arrived.key] = arrived
		return s.afterHead()
	}
}

func (s *fastSearch) takeNotice(notice *relayed) []overlay.Envelope {
	if s.lists[notice.key] != listAwaited {
		s.relayedPages--
		return nil
	}
	s.lists[notice.key] = listRelayed
	s.relayedPages += notice.pages
	return s.afterHead()
}

// afterHead goes on once the last head has replied, if some list is still to be read.
func (s *fastSearch) afterHead() (out []overlay.Envelope) {
	s.headsAwaited--
	if s.headsAwaited > 0 || len(s.heads) == 0 {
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
		if head := s.heads[s.scheme.listOf(keyword)]; head != nil {
			out = append(out, s.read(head)...)
		}
	}
	return out
}

func (s *fastSearch) pagesLeft(cover keywords.Set) (pages int) {
	for _, keyword := range cover {
		if head := s.heads[s.scheme.listOf(keyword)]; head != nil {
			pages += 2<<head.generations - 1
		}
	}
	return pages
}

func (s *fastSearch) read(head *page) []overlay.Envelope {
	s.lists[head.key] = listRead
	delete(s.heads, head.key)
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
