package freecore

import (
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// A message opens with its kind. Filters go without a length, which the shape gives.
const (
	kindPutPublication = iota
	kindPutFragment
	kindPlan
	kindLocated
	kindScoreExact
	kindScoreSupersets
	kindScores
)

// putPublication goes to the owner of the description's filter, which works the filter out again.
type putPublication Publication

func (m putPublication) Encode(e *wire.Encoder) {
	e.Uint(kindPutPublication)
	e.Uint(uint64(m.Stamp))
	e.String(m.ID)
	m.Keywords.Encode(e)
}

// putFragment goes to the owner of its chunk.
type putFragment struct {
	place
	stamp Stamp
}

func (m putFragment) Encode(e *wire.Encoder) {
	e.Uint(kindPutFragment)
	e.Uint(uint64(m.chunk))
	e.Uint(uint64(m.rank))
	e.Uint(uint64(m.stamp))
}

func (p *plan) Encode(e *wire.Encoder) {
	e.Uint(kindPlan)
	p.coordinator.Encode(e)
	e.Raw([]byte(p.filter))
	e.Uint(uint64(p.finished))
	e.Uint(uint64(len(p.visited)))
	for _, arc := range p.visited {
		arc.First.Encode(e)
		arc.Last.Encode(e)
	}
	e.Bytes(p.container.encoded)
}

// located tells the coordinator which filters a walk reassembled.
type located []Filter

func (m located) Encode(e *wire.Encoder) {
	e.Uint(kindLocated)
	e.Uint(uint64(len(m)))
	for _, filter := range m {
		e.Raw([]byte(filter))
	}
}

// scoreRequest is the paper's getIfScoreIsSatisfied, sent to the holder of a filter.
type scoreRequest struct {
	coordinator overlay.Key
	filter      Filter
	criteria    Criteria
}

func (m scoreRequest) Encode(e *wire.Encoder) {
	if m.criteria.Exact {
		e.Uint(kindScoreExact)
	} else {
		e.Uint(kindScoreSupersets)
	}
	m.coordinator.Encode(e)
	e.Raw([]byte(m.filter))
	m.criteria.Keywords.Encode(e)
	e.Float64s(m.criteria.MinScore)
}

// scores answers a scoreRequest.
type scores struct {
	held    int // publications with the filter
	matches []Match
}

func (m scores) Encode(e *wire.Encoder) {
	e.Uint(kindScores)
	e.Uint(uint64(m.held))
	e.Uint(uint64(len(m.matches)))
	for _, match := range m.matches {
		e.Uint(uint64(match.Stamp))
		e.String(match.ID)
		e.Float64s(match.Score)
	}
}
