package training

import (
	"math"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/kmeans/distributed"
	"gossipdex/pkg/wire"
)

// This file has the protocols in which each node first learns a codebook alone. Merging those loses
// the order of the words, so signatures from two nodes that differ cannot be compared.

// Isolated nodes send nothing.
var Isolated = &distributed.Protocol{
	Name: "isolated",
	NewNode: func(s distributed.Site) distributed.Learner {
		s.Nodes = 1
		return &mergingNode{Site: s}
	},
	Ticks:       oneRound,
	StartsAlone: true,
}

// Januzaj has node 0 cluster the words of all codebooks (Januzaj et al., 2004).
var Januzaj = &distributed.Protocol{
	Name:        "januzaj",
	NewNode:     func(s distributed.Site) distributed.Learner { return onFixedTree(s, mergeTask{s}, s.Star) },
	Ticks:       oneRound,
	StartsAlone: true,
}

// Nikseresht merges the codebooks by gossip (Nikseresht and Gelgon, 2008).
var Nikseresht = &distributed.Protocol{
	Name:         "nikseresht",
	NewNode:      func(s distributed.Site) distributed.Learner { return &mergingNode{Site: s, toSend: s.Messages} },
	Ticks:        func(_, messages, _ int) float64 { return float64(messages) },
	UsesMessages: true,
	StartsAlone:  true,
}

func oneRound(_, _, nodes int) float64 { return 2 + math.Log(float64(nodes)) }

// localCodebook is what one or more nodes learnt alone.
type localCodebook struct {
	kmeans.Cells
	iterations int
}

// learnAlone gives fewer than K words to a node with fewer distinct vectors.
func learnAlone(s distributed.Site) *localCodebook {
	var plan kmeans.Plan
	if s.Start.Rows() > 0 && s.Vectors.Rows() > 0 {
		plan = s.Run(s.Vectors, s.Start, nil)
	} else {
		plan = s.Fit(s.Vectors, s.Rand)
	}
	return &localCodebook{plan.Best, max(1, plan.Iteration)}
}

func (c *localCodebook) Encode(e *wire.Encoder) {
	e.Uint(uint64(c.iterations))
	distributed.EncodeCells(e, c.Cells)
}

func (*localCodebook) Fits(gossip.State) bool { return true }

// mergeTask gathers the codebooks in one round.
type mergeTask struct{ site distributed.Site }

func (mergeTask) Start() gossip.State { return &distributed.State{} }

func (t mergeTask) Measure(gossip.State) gossip.Report { return learnAlone(t.site) }

func (t mergeTask) Merge(_ gossip.State, reports []gossip.Report) gossip.Report {
	var codebooks []kmeans.Cells
	iterations := 0
	for _, report := range reports {
		c := report.(*localCodebook)
		codebooks = append(codebooks, c.Cells)
		iterations = max(iterations, c.iterations)
	}
	return &localCodebook{kmeans.Reduce(codebooks, t.site.K), iterations}
}

func (t mergeTask) Decide(state gossip.State, reports []gossip.Report) gossip.State {
	merged := t.Merge(state, reports).(*localCodebook)
	best := merged.Padded(t.site.K, t.site.Dim)
	plan := kmeans.Plan{Words: best.Means(), Best: best, Final: true}
	plan.Iteration = merged.iterations
	return &distributed.State{Plan: plan}
}

// mergingNode sends half of its codebook, by weight, to random neighbours, and merges those that it
// gets with its own.
type mergingNode struct {
	distributed.Site
	held weightedCodebook
	// passes is 0 until the node has learnt its own codebook.
	passes    int
	toSend    int
	isStarted bool
}

// weightedCodebook stands for so many nodes' worth of vectors, as a share does in sum-weight gossip.
type weightedCodebook struct {
	kmeans.Cells
	weight float64
}

func (m *weightedCodebook) Encode(e *wire.Encoder) {
	distributed.EncodeCells(e, m.Cells)
	e.Float64s(m.weight)
}

func (n *mergingNode) Idle() bool { return n.isStarted && (n.passes == 0 || n.toSend == 0) }

func (n *mergingNode) Tick() {
	if !n.isStarted {
		var own *localCodebook
		n.isStarted = true
		n.Port.Compute(func() { own = learnAlone(n.Site) }, func() {
			n.passes = own.iterations
			n.merge(&weightedCodebook{own.Cells, 1})
		})
		return
	}
	n.toSend--
	if to, found := gossip.RandomNeighbour(n.Port, n.Rand); found {
		n.held.Scale(0.5)
		n.held.weight /= 2
		n.Port.Send(to, &weightedCodebook{n.held.Clone(), n.held.weight})
	}
}

func (n *mergingNode) Receive(_ gossip.Addr, m wire.Message) { n.merge(m.(*weightedCodebook)) }

func (n *mergingNode) merge(m *weightedCodebook) {
	n.held.Cells = kmeans.Reduce([]kmeans.Cells{n.held.Cells, m.Cells}, n.K)
	n.held.weight += m.weight
	if n.passes > 0 {
		n.Observe(n.passes, n.held.Padded(n.K, n.Dim).Means(), kmeans.Cells{})
	}
}

func (n *mergingNode) Codebook() (cells kmeans.Cells, finished bool, err error) {
	cells = n.held.Padded(n.K, n.Dim)
	cells.Scale(float64(n.Nodes) / n.held.weight)
	return cells, true, nil
}
