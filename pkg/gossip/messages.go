package gossip

import (
	"cmp"

	"gossipdex/pkg/wire"
)

// The first field of each message says which it is.
const (
	tagParcel = iota
	tagReceipt
	tagStatus
	tagRequest
	tagDelivery
	tagHaul
	tagWave
	tagEcho
)

// version names a state, and ranks it among rivals.
type version struct {
	// sealed marks a final state that most of the network had a part in.
	sealed bool
	// weight adds up the nodes behind each step to this state, so that after a partition the larger
	// side's history wins.
	weight uint64
	id     uint64
}

func (v version) compare(other version) int {
	if v.sealed != other.sealed {
		if v.sealed {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(v.weight, other.weight), cmp.Compare(v.id, other.id))
}

func (v version) encode(e *wire.Encoder) {
	e.Bool(v.sealed)
	e.Uint(v.weight)
	e.Uint(v.id)
}

// draw names one attempt to measure a version, and the best ticket heard of in its lottery.
type draw struct {
	version
	attempt int
	ticket  uint64
}

func (d draw) compare(other draw) int {
	return cmp.Or(d.version.compare(other.version), cmp.Compare(d.attempt, other.attempt), cmp.Compare(d.ticket, other.ticket))
}

func (d draw) encode(e *wire.Encoder) {
	d.version.encode(e)
	e.Uint(uint64(d.attempt))
	e.Uint(d.ticket)
}

// schedule is the terms of a round, which its collector takes from the round before.
type schedule struct {
	// length is in ticks, and levels is the depth of tree that it allows for.
	length float32
	levels int
	// expected is how many nodes should report.
	expected int
}

// status is a node's view of the round: the gossip proper.
type status struct {
	draw
	schedule
	// remaining is the time until the round ends, and depth the hops to the ticket's holder.
	remaining float32
	depth     int
}

func (s *status) Encode(e *wire.Encoder) {
	e.Uint(tagStatus)
	s.encode(e)
	e.Float32s(s.length, s.remaining)
	e.Uint(uint64(s.levels))
	e.Uint(uint64(s.expected))
	e.Uint(uint64(s.depth))
}

// request asks for a better state than the one held.
type request struct{ held version }

func (r *request) Encode(e *wire.Encoder) {
	e.Uint(tagRequest)
	r.held.encode(e)
}

// delivery answers a request with a state, or with the step to it from base.
type delivery struct {
	status
	base  version
	step  Step
	state State
}

func (d *delivery) Encode(e *wire.Encoder) {
	e.Uint(tagDelivery)
	d.status.Encode(e)
	d.base.encode(e)
	if e.Bool(d.step != nil) {
		d.step.Encode(e)
	} else {
		d.state.Encode(e)
	}
}

// tally is what a collector learns about the round itself.
type tally struct {
	// nodes counts those behind the reports, late counts signs that time was short, and deepest is the
	// greatest depth seen.
	nodes, late, deepest int
}

func (t *tally) add(other tally) {
	t.nodes, t.late, t.deepest = t.nodes+other.nodes, t.late+other.late, max(t.deepest, other.deepest)
}

// haul is the merged reports of part of a tree, on their way to its collector.
type haul struct {
	draw
	tally
	report Report
}

func (h *haul) Encode(e *wire.Encoder) {
	e.Uint(tagHaul)
	h.encode(e)
	e.Uint(uint64(h.nodes))
	e.Uint(uint64(h.late))
	e.Uint(uint64(h.deepest))
	h.report.Encode(e)
}
