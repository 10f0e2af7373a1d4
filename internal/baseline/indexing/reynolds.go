package indexing

import (
	"encoding/binary"
	"iter"

	"github.com/zeebo/xxh3"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Reynolds visits the lists in turn with a Bloom filter of their intersection. What the last list
// has in it goes back the same way, and each peer drops what is not in its own list.
type Reynolds struct{ plainLists }

// Search implements freecore.Scheme.
func (Reynolds) Search(criteria freecore.Criteria, coordinator overlay.Key) freecore.Course {
	lists := listsOf(criteria.Keywords)
	first := outward{order: newOrder(criteria, coordinator), ahead: lists[1:]}
	return freecore.Course{First: []overlay.Envelope{{To: lists[0], Message: first}}}
}

// trail is the lists that were visited, with the addresses that make each step back one hop.
type trail struct{ lists, peers []overlay.Key }

func (t trail) Encode(e *wire.Encoder) {
	encodeKeys(e, t.lists)
	encodeKeys(e, t.peers)
}

// back sends postings to the last peer of the trail, or answers if none is left to ask.
func (t trail) back(o order, common []posting) []overlay.Envelope {
	last := len(t.lists) - 1
	if last < 0 || len(common) == 0 {
		return o.answer(common)
	}
	message := homeward{o, trail{t.lists[:last], t.peers[:last]}, stampsOf(common)}
	return []overlay.Envelope{{To: t.lists[last], Route: overlay.Hinted, Hint: t.peers[last], Message: message}}
}

type outward struct {
	order
	ahead  []overlay.Key
	behind trail
	common sieve // empty on the way to the first list
}

func (m outward) Encode(e *wire.Encoder) {
	e.Uint(tagOutward)
	m.order.Encode(e)
	encodeKeys(e, m.ahead)
	m.behind.Encode(e)
	e.Bytes(m.common)
}

func (m outward) Serve(at freecore.Site) ([]overlay.Envelope, error) {
	common, err := readPostings(at, m.common.passes)
	if len(common) == 0 || len(m.ahead) == 0 {
		return m.behind.back(m.order, common), err
	}
	behind := trail{append(m.behind.lists, at.Key), append(m.behind.peers, at.View.Address())}
	return []overlay.Envelope{{To: m.ahead[0], Message: outward{m.order, m.ahead[1:], behind, newSieve(common)}}}, err
}

type homeward struct {
	order
	behind trail
	common stamps
}

func (m homeward) Encode(e *wire.Encoder) {
	e.Uint(tagHomeward)
	m.order.Encode(e)
	m.behind.Encode(e)
	m.common.Encode(e)
}

func (m homeward) Serve(at freecore.Site) ([]overlay.Envelope, error) {
	common, err := readPostings(at, m.common.has)
	return m.behind.back(m.order, common), err
}

// sieve is a Bloom filter of stamps, at a byte for each, which lets through 2% of all others.
type sieve []byte

const sieveHashes = 5

func newSieve(postings []posting) sieve {
	s := make(sieve, len(postings)+1)
	for _, p := range postings {
		for bit := range s.bitsOf(p) {
			s[bit/8] |= 1 << (bit % 8)
		}
	}
	return s
}

func (s sieve) bitsOf(p posting) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		var name [8]byte
		binary.LittleEndian.PutUint64(name[:], uint64(p.stamp))
		for hash := range uint64(sieveHashes) {
			if len(s) == 0 || !yield(xxh3.HashSeed(name[:], hash)%uint64(8*len(s))) {
				return
			}
		}
	}
}

// passes accepts everything if the sieve is empty.
func (s sieve) passes(p posting) bool {
	for bit := range s.bitsOf(p) {
		if s[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}
