package distributed

import (
	"gossipdex/pkg/gossip"
)

// This file is how a Task counts nodes that are slow or come late.

var (
	_ gossip.Restater = (*Task)(nil)
	_ gossip.Reopener = (*Task)(nil)
)

// Restate implements gossip.Restater. Each of the old cells goes whole to the word nearest its mean.
func (t *Task) Restate(old gossip.State, report gossip.Report, now gossip.State) gossip.Report {
	measured, _ := t.measured(old)
	p, isRounded := t.measured(now)
	if measured.Share() < 1 && !p.IsWarmingUp() {
		return nil // a sample may lack any of the node's clusters, or all its vectors
	}
	cells := passOf([]gossip.Report{report}, measured.Words).Cells
	cells.Recentre(measured.Words)
	cells.Scale(p.Share() / measured.Share())
	pass := p.Estimate(cells)
	restated := newPassReport(pass.Sparse(), pass.Comparison, p.Words, isRounded)
	restated.stale = restated.vectors()
	return restated
}

// StaleShare implements gossip.Restater.
func (*Task) StaleShare(reports []gossip.Report) float64 {
	vectors := 0
	for _, report := range reports {
		vectors += report.(*passReport).vectors()
	}
	return float64(staleVectors(reports)) / float64(max(1, vectors))
}

func staleVectors(reports []gossip.Report) (stale int) {
	for _, report := range reports {
		stale += report.(*passReport).stale
	}
	return stale
}

func (r *passReport) vectors() (count int) {
	for _, cell := range r.cells {
		count += cell.count
	}
	return count
}

// Reopen implements gossip.Reopener. All the reopenings of a run together at most double its passes.
func (t *Task) Reopen(final gossip.State) gossip.State {
	passes := max(1, t.Iterations/gossip.MaxReopenings)
	return &State{Plan: t.Resume(final.(*State).Plan, passes)}
}
