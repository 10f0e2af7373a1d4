package train

import (
	"sync"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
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
	return &lloydTask{setup: s, follower: kmeans.NewFollower(s.data, s.MinCell), narrow: narrow && s.dim >= leastDim && s.size > 1}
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

// maxWithheld is the share of the vectors that MinCell may keep back from the first descent.
const maxWithheld = 0.05

func (t *lloydTask) Decide(state gossip.State, reports []gossip.Report) gossip.State {
	p := state.(*planState)
	if !p.isSeeded() {
		return &planState{Plan: kmeans.Plan{Words: t.seed(t.shortlist(reports))}}
	}
	pass := addUp(kmeans.EmptyCells(p.Words), reports, p.Words)
	count, _ := pass.Totals()
	if share := float64(pass.Withheld) / (count + float64(pass.Withheld)); share > maxWithheld && p.BestPass == 0 {
		return &planState{Plan: kmeans.Plan{Final: true}, withheld: share}
	}
	next := t.Next(p.Plan, pass)
	if !t.narrow || next.Final {
		return &planState{Plan: next}
	}
	return t.newStep(p, next).Apply(p) // the author holds the rounded words too
}
