package freecore

import (
	"slices"

	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Publication is a described content.
type Publication struct {
	Stamp     Stamp
	ID        string // the reference to the content, which a search returns
	Keywords  keywords.Set
	Signature *Signature // nil if it has none
}

// Encode writes the payload of the publication's record.
func (p Publication) Encode(e *wire.Encoder) {
	e.String(p.ID)
	p.Keywords.Encode(e)
}

// Under is the edit that adds the publication to those stored under a key, or removes it.
func (p Publication) Under(key overlay.Key, op Op) *Edit {
	return &Edit{ListID: ListID{Kind: Publications, Key: key}, Op: op, Stamp: p.Stamp, Payload: wire.Marshal(p)}
}

// Check is the paper's getIfScoreIsSatisfied, for all the publications under a key.
type Check struct {
	Coordinator overlay.Key
	Criteria
}

// Encode implements Request.
func (m *Check) Encode(e *wire.Encoder) {
	if m.IsCompound() {
		e.Uint(tagCompoundCheck)
		m.EncodeKeywords(e)
	} else {
		e.Uint(tagCheck)
		m.Keywords.Encode(e)
	}
	m.Coordinator.Encode(e)
	m.Conditions.Encode(e)
}

// At addresses the request to the holder of a key.
func (m *Check) At(key overlay.Key) overlay.Envelope {
	return overlay.Envelope{To: key, Class: Publications.Class(), Message: m}
}

// exactPlan is the whole plan of an exact search, which knows its one filter.
func (m *Check) exactPlan(filter Filter) QueryPlan {
	return QueryPlan{First: []overlay.Envelope{m.At(filter.Key())}}
}

// Serve is the holder's part of Algorithm 3.
func (m *Check) Serve(at Receiver) ([]overlay.Envelope, error) {
	return m.judge(at, nil, nil)
}

// judge scores the receiver's publications: only those with some sorted stamps, unless that is nil, and
// none with a keyword that is judged elsewhere.
func (m *Check) judge(at Receiver, only []Stamp, elsewhere keywords.Set) ([]overlay.Envelope, error) {
	list, err := at.List(Publications)
	if err != nil {
		return nil, err
	}
	var reply Scores
	for stamp, payload := range list.All() {
		if _, isListed := slices.BinarySearch(only, stamp); only != nil && !isListed {
			continue
		}
		d := wire.NewDecoder(payload)
		id := d.Bytes()
		if hasOneOf(*d, elsewhere) {
			continue
		}
		f := m.readFit(d)
		if d.Err() != nil {
			return nil, ErrMalformed
		}
		reply.Checked++
		if score, wanted := m.Score(f.named, f.described); wanted && f.isAdmitted {
			reply.Matches = append(reply.Matches, Match{Stamp: stamp, ID: string(id), Score: score})
		}
	}
	return ReplyTo(m.Coordinator, reply), nil
}

// Scores is the reply that brings matches, in any scheme.
type Scores struct {
	Checked int // the candidates among which the matches were found
	Matches []Match
}

// Best leaves out the matches that cannot be among a search's top ones.
func (m Scores) Best(top int) Scores {
	if top > 0 && len(m.Matches) > top {
		slices.SortFunc(m.Matches, bestFirst)
		m.Matches = m.Matches[:top]
	}
	return m
}

// Encode implements wire.Message.
func (m Scores) Encode(e *wire.Encoder) {
	e.Uint(tagScores)
	e.Uint(uint64(m.Checked))
	e.Uint(uint64(len(m.Matches)))
	for _, match := range m.Matches {
		e.Uint(uint64(match.Stamp))
		e.String(match.ID)
		e.Float64s(match.Score)
	}
}
