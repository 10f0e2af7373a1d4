package train

import (
	"fmt"

	"gossipdex/internal/random"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/wire"
)

// plannedNode is a node whose task is a series of kmeans.Plans that all nodes share.
type plannedNode struct {
	taskNode
	setup
}

type taskNode interface {
	gossip.Node
	State() gossip.State
}

func (s setup) member(task gossip.Task) gossip.Member {
	return gossip.Member{Port: s.port, Task: task, Adopted: func(state gossip.State) {
		if p := state.(*planState); p.Iteration > 0 && p.withheld == 0 {
			s.observe(p.Iteration, p.Words, kmeans.Cells{})
		}
	}}
}

func newLeanNode(s setup) learner {
	// Jobs draw from s.rng, so the protocol has a stream of its own.
	tickets := random.New(s.rng.Uint64(), "tickets", 0)
	return plannedNode{gossip.NewLottery(s.member(newLloydTask(s, true)), s.size, tickets), s}
}

func newTreeNode(s setup) learner {
	return plannedNode{gossip.NewTree(s.member(newLloydTask(s, false)), s.place), s}
}

func newJanuzajNode(s setup) learner {
	return plannedNode{gossip.NewTree(s.member(mergeTask{s}), s.place), s}
}

// outcome falls back, in a run that stalled, on the best that the node has.
func (n plannedNode) outcome() (cells kmeans.Cells, finished bool) {
	switch p := n.State().(*planState); {
	case len(p.Best.Count) > 0:
		return p.Best, p.Final()
	case p.isSeeded():
		return kmeans.EmptyCells(p.Words), false
	default:
		return kmeans.EmptyCells(n.randomWords()), false
	}
}

// refusal says why the run was called off, if it was.
func (n plannedNode) refusal() error { return n.State().(*planState).refusal(n.MinCell) }

func (p *planState) refusal(minCell int) error {
	if share := p.withheld; share > 0 {
		return fmt.Errorf("%.1f%% of the vectors lie in cells of fewer than %d on their node, and would be withheld; choose a smaller k", 100*share, minCell)
	}
	return nil
}

// mergeTask is Januzaj et al. (2004): each node learns a codebook alone, and a master clusters their words.
type mergeTask struct{ setup }

// localCodebook is the report of a mergeTask, and the message of a mergingNode.
type localCodebook struct {
	kmeans.Cells
	iterations int
}

func (c *localCodebook) Encode(e *wire.Encoder) {
	e.Uint(uint64(c.iterations))
	encodeCells(e, c.Cells)
}

func (*localCodebook) Fits(gossip.State) bool { return true }

// learnAlone gives fewer than K words to a node with fewer distinct vectors.
func (s setup) learnAlone() *localCodebook {
	var plan kmeans.Plan
	if s.Start != nil && s.data.Rows() > 0 {
		plan = s.Run(s.data, s.Start.Words(), nil)
	} else {
		plan = s.Fit(s.data, s.rng)
	}
	return &localCodebook{plan.Best, max(1, plan.Iteration)}
}

func (mergeTask) Start() gossip.State { return &planState{} }

func (t mergeTask) Measure(gossip.State) gossip.Report { return t.learnAlone() }

func (t mergeTask) Merge(_ gossip.State, reports []gossip.Report) gossip.Report {
	var codebooks []kmeans.Cells
	iterations := 0
	for _, report := range reports {
		c := report.(*localCodebook)
		codebooks, iterations = append(codebooks, c.Cells), max(iterations, c.iterations)
	}
	return &localCodebook{kmeans.Reduce(codebooks, t.K), iterations}
}

func (t mergeTask) Decide(state gossip.State, reports []gossip.Report) gossip.State {
	merged := t.Merge(state, reports).(*localCodebook)
	best := merged.Padded(t.K, t.dim)
	return &planState{Plan: kmeans.Plan{Words: best.Means(), Best: best, Final: true, Progress: kmeans.Progress{Iteration: merged.iterations}}}
}
