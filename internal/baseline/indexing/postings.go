package indexing

import (
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

const (
	tagChain = freecore.FirstFreeTag + iota
	tagForward
	tagBackward
	tagFetch
	tagFetched
	tagVisit
)

// posting is a publication in a keyword's list.
type posting struct {
	stamp     freecore.Stamp
	id        []byte
	described int    // the number of its keywords
	filter    []byte // their filter, in Proof
}

// Encode writes the payload of the posting's record.
func (p posting) Encode(e *wire.Encoder) {
	e.Bytes(p.id)
	e.Uint(uint64(p.described))
	e.Raw(p.filter)
}

// post adds a publication to the list of each of its keywords, or removes it.
func post(p freecore.Publication, op freecore.Op, filter freecore.Filter) (out []overlay.Envelope) {
	payload := wire.Marshal(posting{id: []byte(p.ID), described: len(p.Keywords.Unmarked()), filter: []byte(filter)})
	for _, key := range listsOf(p.Keywords.Unmarked()) {
		edit := freecore.Edit{ListID: freecore.ListID{Kind: freecore.Postings, Key: key}, Op: op, Stamp: p.Stamp, Payload: payload}
		out = append(out, edit.Envelope())
	}
	return out
}

func listsOf(words keywords.Set) []overlay.Key {
	return batch.Map(words.LongestFirst(), func(word string) overlay.Key { return overlay.Hash([]byte(word)) })
}

// readPostings gives those of a receiver's postings that keep accepts.
func readPostings(at freecore.Receiver, keep func(posting) bool) (kept []posting, err error) {
	list, err := at.List(freecore.Postings)
	for stamp, payload := range list.All() {
		d := wire.NewDecoder(payload)
		p := posting{stamp: stamp, id: d.Bytes(), described: int(d.Uint()), filter: d.Raw(d.Len())}
		if d.Err() != nil {
			return nil, freecore.ErrMalformed
		}
		if keep(p) {
			kept = append(kept, p)
		}
	}
	return kept, err
}

// stamps is a sorted set of publications.
type stamps []freecore.Stamp

func stampsOf(postings []posting) stamps {
	set := batch.Map(postings, func(p posting) freecore.Stamp { return p.stamp })
	slices.Sort(set)
	return set
}

func (s stamps) has(p posting) bool {
	_, found := slices.BinarySearch(s, p.stamp)
	return found
}

func (s stamps) Encode(e *wire.Encoder) { e.Bytes(freecore.NewStamps(s)) }

// queryHeader is what the peer that ends an intersection needs to answer.
type queryHeader struct {
	coordinator overlay.Key
	asked       int // the number of keywords
	conditions  freecore.Conditions
}

func newQueryHeader(criteria freecore.Criteria, coordinator overlay.Key) queryHeader {
	return queryHeader{coordinator, len(criteria.Keywords), criteria.Conditions}
}

func (o queryHeader) Encode(e *wire.Encoder) {
	o.coordinator.Encode(e)
	e.Uint(uint64(o.asked))
	o.conditions.Encode(e)
}

// answer scores the postings that are in every list.
func (o queryHeader) answer(common []posting) []overlay.Envelope {
	var reply freecore.Scores
	for _, p := range common {
		if !o.conditions.Exact || p.described == o.asked {
			reply.Checked++
		}
		if score, wanted := o.conditions.Score(o.asked, p.described); wanted {
			reply.Matches = append(reply.Matches, freecore.Match{Stamp: p.stamp, ID: string(p.id), Score: score})
		}
	}
	return freecore.ReplyTo(o.coordinator, reply)
}
