package distributed

import (
	"sync"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
)

// Task is k-means as a gossip.Task: one step to find the mean, and then one for each pass that
// kmeans.Rules asks for, from that one word.
type Task struct {
	Site
	follower *kmeans.Follower
	// isRounded sends coordinates as 8-bit differences from the words that all nodes hold.
	isRounded bool
}

// NewTask makes a node's task. Rounding is skipped where it would save nothing.
func NewTask(s Site, isRounded bool) *Task {
	// In few dimensions a row's scale would cost as much as its coordinates save.
	const leastDim = 16
	return &Task{s, kmeans.NewFollower(s.Vectors, s.Rand), isRounded && s.Dim >= leastDim && s.Nodes > 1}
}

// Start implements gossip.Task.
func (t *Task) Start() gossip.State { return &State{Plan: kmeans.Plan{Words: t.Site.Start}} }

// spareCells lends out the cells of a report while it is being made.
var spareCells = sync.Pool{New: func() any { return new(kmeans.Sparse) }}

// measured gives a state without words one at the origin. That may be far from the data, so its reports are not rounded.
func (t *Task) measured(state gossip.State) (p *State, isRounded bool) {
	if p := state.(*State); p.hasWords() {
		return p, t.isRounded
	}
	return &State{Plan: kmeans.Plan{Words: linalg.Zeros(1, t.Dim)}}, false
}

// Measure implements gossip.Task.
func (t *Task) Measure(state gossip.State) gossip.Report {
	p, isRounded := t.measured(state)
	cells := spareCells.Get().(*kmeans.Sparse)
	defer spareCells.Put(cells)
	errors := t.follower.Measure(cells, p.Plan, p.quantizer())
	return newPassReport(*cells, errors, p.Words, isRounded)
}

// Merge implements gossip.Task.
func (t *Task) Merge(state gossip.State, reports []gossip.Report) gossip.Report {
	p, isRounded := t.measured(state)
	cells := spareCells.Get().(*kmeans.Sparse)
	defer spareCells.Put(cells)
	errors := addUp(cells, reports, p.Words)
	merged := newPassReport(*cells, errors, p.Words, isRounded)
	merged.stale = staleVectors(reports)
	return merged
}

// Decide implements gossip.Task.
func (t *Task) Decide(state gossip.State, reports []gossip.Report) gossip.State {
	p, isRounded := t.measured(state)
	pass := passOf(reports, p.Words)
	vectors, _ := pass.Totals()
	if !state.(*State).hasWords() {
		return &State{Plan: t.Begin(pass.Means(), int(vectors))}
	}
	vectorsOfBest, _ := p.Best.Totals()
	pass.HasNewData = p.BestPass > 0 && vectors > vectorsOfBest
	rules := t.Rules
	rules.Hurry = rules.Hurry && staleVectors(reports) == 0 // slow nodes need the time to be measured in earnest
	next := rules.Next(p.Plan, pass)
	if !isRounded || next.Final || pass.HasNewData { // a step cannot drop the best codebook
		return &State{Plan: next}
	}
	return t.newStep(p, next).Apply(p) // the author holds the rounded words too
}
