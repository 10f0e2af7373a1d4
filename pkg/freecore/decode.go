package freecore

import (
	"math"

	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// This file reads and checks the messages and records of Fast that come from a real network.

// maxItems bounds a list in a message, beside the bytes that it must fill.
const maxItems = math.MaxInt32

// DecodeEnvelope reads an envelope that holds a Request or a Change.
func (s Fast) DecodeEnvelope(d *wire.Decoder) overlay.Envelope {
	flags := d.Int(int(overlay.Hinted)<<1 | 1)
	env := overlay.Envelope{Route: overlay.Route(flags >> 1), Class: overlay.Class(flags & 1), To: overlay.DecodeKey(d)}
	switch tag := d.Uint(); tag {
	case tagStoreRequest:
		m := &storeRequest{op: Op(d.Int(int(Remove))), scheme: s}
		m.publication = Publication{Stamp: Stamp(d.Uint()), ID: string(d.Bytes()), Keywords: keywords.Decode(d)}
		m.filter = s.Shape.Filter(m.publication.Keywords)
		d.Require(m.filter.Key() == env.To, "the publication is under another's key")
		env.Message = m
	case tagFragment, tagSignature:
		env.Message = new(s.decodeFragment(d, tag))
	case tagOverflowWrite:
		env.Message = &overflowWrite{head: overlay.DecodeKey(d), page: uint64(d.Int(2 << maxGenerations)), fragment: s.decodeFragment(d, d.Uint())}
	case tagCheck, tagCompoundCheck:
		env.Message = decodeCheck(d, tag)
	case tagSieveRequest:
		m := &sieveRequest{sieve: s.newSieve(decodeCheck(d, d.Uint()))}
		if d.Require(len(m.covers) > 0, "the query has no keywords") {
			m.rank = d.Int(len(m.covers[0]))
		}
		env.Message = m
	case tagPageRequest:
		env.Message = &pageRequest{overlay.DecodeKey(d), Filter(d.Raw(s.Shape.BloomBits / 8))}
	case tagScoreRequest:
		env.Message = decodeScoreRequest(d)
	default:
		d.Require(false, "the message is of no known type")
	}
	return env
}

func (s Fast) decodeFragment(d *wire.Decoder, tag uint64) fragment {
	d.Require(tag == tagFragment || tag == tagSignature, "the message holds no fragment")
	m := fragment{op: Op(d.Int(int(Remove))), stamp: Stamp(d.Uint()), isSignature: tag == tagSignature}
	switch {
	case m.op != Add:
	case m.isSignature:
		m.payload = d.Bytes()
		s.requireRecord(d, Signatures, m.payload)
	default:
		m.payload = d.Raw(s.Shape.BloomBits/8 + keyBytes)
	}
	return m
}

func decodeCheck(d *wire.Decoder, tag uint64) *Check {
	d.Require(tag == tagCheck || tag == tagCompoundCheck, "the message holds no check")
	m := new(Check)
	if tag == tagCompoundCheck {
		m.Criteria = DecodeKeywords(d)
	} else {
		m.Keywords = keywords.Decode(d)
	}
	m.Coordinator = overlay.DecodeKey(d)
	m.Conditions = decodeConditions(d)
	return m
}

func decodeConditions(d *wire.Decoder) Conditions {
	t := Conditions{Exact: d.Bool()}
	if d.Bool() {
		t.MinScore = d.Float64(0, 1)
	}
	return t
}

func decodeScoreRequest(d *wire.Decoder) *scoreRequest {
	m := &scoreRequest{coordinator: overlay.DecodeKey(d), vector: decodeVector(d)}
	m.metric = search.Metrics[d.Int(len(search.Metrics)-1)]
	m.top = d.Int(math.MaxInt)
	if d.Bool() {
		m.minScore = new(d.Float64(math.Inf(-1), math.MaxFloat64))
	}
	m.criteria = DecodeKeywords(d)
	m.earlier = keywords.Decode(d)
	m.probes = d.Int(maxItems)
	m.cells = decodeCells(d)
	return m
}

// DecodeSignature is the inverse of Signature.Encode.
func DecodeSignature(d *wire.Decoder) *Signature {
	return &Signature{Space: string(d.Bytes()), Cells: decodeCells(d), Vector: decodeVector(d)}
}

func decodeCells(d *wire.Decoder) []uint32 {
	return wire.DecodeList(d, maxItems, 1, func(d *wire.Decoder) uint32 { return uint32(d.Uint()) })
}

func decodeVector(d *wire.Decoder) vec.Matrix {
	dim := d.Int(vec.MaxDim)
	size := d.Int(4 * vec.MaxDim)
	d.Require(dim > 0 && (size == dim || size == 4*dim), "the vector's size does not fit its dimension")
	if size == dim {
		return vec.Matrix{Dim: dim, Bytes: d.Raw(dim)}
	}
	return vec.Matrix{Dim: dim, Floats: d.Float32s(dim, -vec.MaxMagnitude, vec.MaxMagnitude)}
}

// DecodeReply reads the answer to a request, which Search.Handle can then take.
func DecodeReply(d *wire.Decoder, request wire.Message) wire.Message {
	switch request.(type) {
	case *pageRequest, *sieveRequest:
		return decodePage(d)
	case *scoreRequest:
		d.Require(d.Uint() == tagScoredPage, "the reply is not a scored page")
		return &scoredPage{decodePage(d), decodeScores(d)}
	default:
		return decodeScores(d)
	}
}

func decodePage(d *wire.Decoder) *page {
	d.Require(d.Uint() == tagPage, "the reply is not a page")
	m := &page{key: overlay.DecodeKey(d), generations: uint64(d.Int(maxGenerations)), owners: map[uint64]overlay.Key{}}
	for number := uint64(2); number < 2<<m.generations && d.Err() == nil; number++ {
		if d.Bool() {
			m.owners[number] = overlay.DecodeKey(d)
		}
	}
	m.candidates = wire.DecodeList(d, maxItems, 2*keyBytes, func(d *wire.Decoder) candidate {
		return candidate{key: overlay.DecodeKey(d), holder: overlay.DecodeKey(d), bits: uint8(d.Int(maxBits))}
	})
	return m
}

func decodeScores(d *wire.Decoder) Scores {
	d.Require(d.Uint() == tagScores, "the reply holds no scores")
	m := Scores{Checked: d.Int(maxItems)}
	m.Matches = wire.DecodeList(d, maxItems, 10, func(d *wire.Decoder) Match {
		return Match{Stamp(d.Uint()), string(d.Bytes()), d.Float64(-math.MaxFloat64, math.MaxFloat64)}
	})
	return m
}

func (s Fast) requireRecord(d *wire.Decoder, kind Kind, payload []byte) {
	d.Require(s.CheckRecord(kind, payload) == nil, "the message holds a malformed record")
}

// CheckRecord refuses a payload that no peer would store in a list of the kind.
func (s Fast) CheckRecord(kind Kind, payload []byte) error {
	d := wire.NewDecoder(payload)
	switch kind {
	case Signatures:
		decodeCells(d)
		decodeVector(d)
		fallthrough
	case Publications:
		d.Bytes()
		keywords.Decode(d)
	case Fragments:
		d.Raw(s.Shape.BloomBits/8 + keyBytes)
	case Overflows:
		decodeOverflow(d)
	default:
		return ErrMalformed
	}
	return d.Finish()
}
