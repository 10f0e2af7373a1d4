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
func (Reynolds) Search(criteria freecore.Criteria, coordinator overlay.Key) freecore.QueryPlan {
	lists := listsOf(criteria.Keywords)
	first := forward{queryHeader: newQueryHeader(criteria, coordinator), ahead: lists[1:]}
	return freecore.QueryPlan{First: []overlay.Envelope{{To: lists[0], Message: first}}}
}

// returnPath is the lists that were visited, with the addresses that make each step back one hop.
type returnPath struct{ lists, peers []overlay.Key }

func (t returnPath) Encode(e *wire.Encoder) {
	wire.EncodeList(e, t.lists)
	wire.EncodeList(e, t.peers)
}

// back sends postings to the last peer on the path, or answers if none is left to ask.
func (t returnPath) back(o queryHeader, common []posting) []overlay.Envelope {
	last := len(t.lists) - 1
	if last < 0 || len(common) == 0 {
		return o.answer(common)
	}
	message := backward{o, returnPath{t.lists[:last], t.peers[:last]}, stampsOf(common)}
	return []overlay.Envelope{{To: t.lists[last], Route: overlay.Hinted, Hint: t.peers[last], Message: message}}
}

type forward struct {
	queryHeader
	ahead  []overlay.Key
	behind returnPath
	common stampFilter // empty on the way to the first list
}

func (m forward) Encode(e *wire.Encoder) {
	e.Uint(tagForward)
	m.queryHeader.Encode(e)
	wire.EncodeList(e, m.ahead)
	m.behind.Encode(e)
	e.Bytes(m.common)
}

func (m forward) Serve(at freecore.Receiver) ([]overlay.Envelope, error) {
	common, err := readPostings(at, m.common.passes)
	if len(common) == 0 || len(m.ahead) == 0 {
		return m.behind.back(m.queryHeader, common), err
	}
	behind := returnPath{append(m.behind.lists, at.Key), append(m.behind.peers, at.View.Address())}
	return []overlay.Envelope{{To: m.ahead[0], Message: forward{m.queryHeader, m.ahead[1:], behind, newStampFilter(common)}}}, err
}

type backward struct {
	queryHeader
	behind returnPath
	common stamps
}

func (m backward) Encode(e *wire.Encoder) {
	e.Uint(tagBackward)
	m.queryHeader.Encode(e)
	m.behind.Encode(e)
	m.common.Encode(e)
}

func (m backward) Serve(at freecore.Receiver) ([]overlay.Envelope, error) {
	common, err := readPostings(at, m.common.has)
	return m.behind.back(m.queryHeader, common), err
}

// stampFilter is a Bloom filter of stamps, at a byte for each, which lets through 2% of all others.
type stampFilter []byte

const stampFilterHashes = 5

func newStampFilter(postings []posting) stampFilter {
	s := make(stampFilter, len(postings)+1)
	for _, p := range postings {
		for bit := range s.bitsOf(p) {
			s[bit/8] |= 1 << (bit % 8)
		}
	}
	return s
}

func (s stampFilter) bitsOf(p posting) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		var name [8]byte
		binary.LittleEndian.PutUint64(name[:], uint64(p.stamp))
		for hash := range uint64(stampFilterHashes) {
			if len(s) == 0 || !yield(xxh3.HashSeed(name[:], hash)%uint64(8*len(s))) {
				return
			}
		}
	}
}

// passes accepts everything if the filter is empty.
func (s stampFilter) passes(p posting) bool {
	for bit := range s.bitsOf(p) {
		if s[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}
