package distributed

import (
	"sync"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
)

// Task is k-means as a gossip.Task: one step to seed, and then one for each pass that
// kmeans.Rules asks for.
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
	return &Task{s, kmeans.NewFollower(s.Vectors, s.MinCell), isRounded && s.Dim >= leastDim && s.Nodes > 1}
}

// Start implements gossip.Task.
func (t *Task) Start() gossip.State { return &State{Plan: kmeans.Plan{Words: t.Site.Start}} }

// spareCells lends out the dense form of a report while it is being made.
var spareCells = sync.Pool{New: func() any { return new(kmeans.Cells) }}

// Measure implements gossip.Task.
func (t *Task) Measure(state gossip.State) gossip.Report {
	p := state.(*State)
	if !p.isSeeded() {
		return t.propose()
	}
	spare := spareCells.Get().(*kmeans.Cells)
	defer spareCells.Put(spare)
	pass := t.follower.Measure(p.Plan, *spare)
	*spare = pass.Cells
	return newPassReport(pass, p.Words, t.isRounded)
}

// Merge implements gossip.Task.
func (t *Task) Merge(state gossip.State, reports []gossip.Report) gossip.Report {
	p := state.(*State)
	if !p.isSeeded() {
		return t.shortlist(reports)
	}
	spare := spareCells.Get().(*kmeans.Cells)
	defer spareCells.Put(spare)
	spare.Reset(p.Words)
	return newPassReport(addUp(*spare, reports, p.Words), p.Words, t.isRounded)
}

// maxWithheld is the share of the vectors that MinCell may keep back from the first descent.
const maxWithheld = 0.05

// Decide implements gossip.Task.
func (t *Task) Decide(state gossip.State, reports []gossip.Report) gossip.State {
	p := state.(*State)
	if !p.isSeeded() {
		return &State{Plan: kmeans.Plan{Words: t.seed(t.shortlist(reports))}}
	}
	pass := addUp(kmeans.EmptyCells(p.Words), reports, p.Words)
	count, _ := pass.Totals()
	if share := float64(pass.Withheld) / (count + float64(pass.Withheld)); share > maxWithheld && p.BestPass == 0 {
		return &State{Plan: kmeans.Plan{Final: true}, withheld: share}
	}
	next := t.Next(p.Plan, pass)
	if !t.isRounded || next.Final {
		return &State{Plan: next}
	}
	return t.newStep(p, next).Apply(p) // the author holds the rounded words too
}
