package train

import (
	"slices"
	"sync"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/wire"
)

// lloydTask is k-means as a gossip.Task: one step to seed, and then one for each pass that
// kmeans.Rules asks for.
type lloydTask struct {
	setup
	follower *kmeans.Follower
	// narrow sends coordinates as 8-bit differences from the words that all nodes hold.
	narrow bool
}

func newLloydTask(s setup, narrow bool) *lloydTask {
	// In few dimensions a row's scale would cost as much as its coordinates save.
	const leastDim = 16
	return &lloydTask{setup: s, follower: kmeans.NewFollower(s.data), narrow: narrow && s.dim >= leastDim && s.size > 1}
}

// planState is a plan as nodes share it. Before seeding it has no words.
type planState struct {
	kmeans.Plan
	step *planStep
}

func (p *planState) Final() bool { return p.Plan.Final }

func (p *planState) Step() gossip.Step {
	if p.step == nil {
		return nil
	}
	return p.step
}

func (p *planState) isSeeded() bool { return p.Words.Rows() > 0 }

func (p *planState) Encode(e *wire.Encoder) {
	for _, n := range []int{p.Iteration, p.BestPass, p.Swollen, p.Misses} {
		e.Uint(uint64(n))
	}
	encodeCells(e, p.Best)
	if !e.Bool(p.Plan.Final) {
		e.Uint(uint64(p.Words.Rows()))
		e.Float32s(p.Words.Floats...)
	}
}

func encodeCells(e *wire.Encoder, c kmeans.Cells) {
	e.Uint(uint64(len(c.Count)))
	e.Float64s(c.Count...)
	e.Float32s(c.Mean...)
	e.Float64s(c.Distortion...)
}

// planStep is an ordinary iteration, in which the words only move.
type planStep struct{ moves narrowRows }

func (s *planStep) Encode(e *wire.Encoder) { s.moves.Encode(e) }

func (s *planStep) Apply(before gossip.State) gossip.State {
	next := &planState{Plan: before.(*planState).Plan, step: s}
	next.Iteration, next.Swollen = next.Iteration+1, max(0, next.Swollen-1)
	words := next.Words
	next.Words.Floats = make([]float32, len(words.Floats))
	for word := range words.Rows() {
		s.moves.restore(next.Words.Slice(word, word+1).Floats, word, words.Slice(word, word+1).Floats)
	}
	return next
}

func (t *lloydTask) Start() gossip.State {
	if t.Options.Start == nil {
		return &planState{}
	}
	return &planState{Plan: kmeans.Plan{Words: t.Options.Start.Words()}}
}

// spareCells lends out the dense form of a report while it is being made.
var spareCells = sync.Pool{New: func() any { return new(kmeans.Cells) }}

func (t *lloydTask) Measure(state gossip.State) gossip.Report {
	p := state.(*planState)
	if !p.isSeeded() {
		return t.propose()
	}
	spare := spareCells.Get().(*kmeans.Cells)
	defer spareCells.Put(spare)
	pass := t.follower.Measure(p.Plan, *spare)
	*spare = pass.Cells
	return newPassReport(pass, p.Words, t.narrow)
}

func (t *lloydTask) Merge(state gossip.State, reports []gossip.Report) gossip.Report {
	p := state.(*planState)
	if !p.isSeeded() {
		return t.shortlist(reports)
	}
	spare := spareCells.Get().(*kmeans.Cells)
	defer spareCells.Put(spare)
	spare.Reset(p.Words)
	return newPassReport(addUp(*spare, reports, p.Words), p.Words, t.narrow)
}

func (t *lloydTask) Decide(state gossip.State, reports []gossip.Report) gossip.State {
	p := state.(*planState)
	if !p.isSeeded() {
		return &planState{Plan: kmeans.Plan{Words: t.seed(t.shortlist(reports))}}
	}
	next := t.Next(p.Plan, addUp(kmeans.EmptyCells(p.Words), reports, p.Words))
	onlyMoves := !next.Final && next.Words.Rows() == p.Words.Rows() &&
		slices.Equal([]int{next.BestPass, next.Misses, next.Swollen}, []int{p.BestPass, p.Misses, max(0, p.Swollen-1)})
	if !t.narrow || !onlyMoves {
		return &planState{Plan: next}
	}
	step := &planStep{newNarrowRows(p.Words.Rows(), t.dim)}
	for word := range p.Words.Rows() {
		step.moves.add(next.Words.Slice(word, word+1).Floats, p.Words.Slice(word, word+1).Floats)
	}
	return step.Apply(p) // the author holds the rounded words too
}
