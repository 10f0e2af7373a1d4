package train

import (
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/wire"
)

// mergingNode is Nikseresht and Gelgon (2008), for codebooks: a node learns one alone, sends it to
// random neighbours, and merges those that it gets with its own. The words lose their order, so
// signatures from two nodes cannot be compared. With nothing to send, it is an isolated node.
type mergingNode struct {
	setup
	codebook kmeans.Cells
	// passes is 0 until the node has learnt its own codebook.
	passes int
	// share is how many nodes' worth of vectors the codebook stands for, as in sum-weight gossip.
	share     float64
	toSend    int
	isStarted bool
}

// codebookShare is half of a mergingNode's codebook, by weight.
type codebookShare struct {
	kmeans.Cells
	share float64
}

func (m *codebookShare) Encode(e *wire.Encoder) {
	encodeCells(e, m.Cells)
	e.Float64s(m.share)
}

func newIsolatedNode(s setup) learner {
	s.size = 1
	return &mergingNode{setup: s}
}

func newNiksereshtNode(s setup) learner { return &mergingNode{setup: s, toSend: s.Messages} }

func (n *mergingNode) Idle() bool { return n.isStarted && (n.passes == 0 || n.toSend == 0) }

func (n *mergingNode) Tick() {
	if !n.isStarted {
		var own *localCodebook
		n.isStarted = true
		n.port.Compute(func() { own = n.learnAlone() }, func() {
			n.passes = own.iterations
			n.merge(&codebookShare{own.Cells, 1})
		})
		return
	}
	n.toSend--
	if to, found := gossip.RandomNeighbour(n.port, n.rng); found {
		n.codebook.Scale(0.5)
		n.share /= 2
		n.port.Send(to, &codebookShare{n.codebook.Clone(), n.share})
	}
}

func (n *mergingNode) Receive(_ gossip.Addr, m wire.Message) { n.merge(m.(*codebookShare)) }

func (n *mergingNode) merge(m *codebookShare) {
	n.codebook, n.share = kmeans.Reduce([]kmeans.Cells{n.codebook, m.Cells}, n.K), n.share+m.share
	if n.passes > 0 {
		cells, _ := n.outcome()
		n.observe(n.passes, cells.Means(), kmeans.Cells{})
	}
}

func (n *mergingNode) outcome() (cells kmeans.Cells, finished bool) {
	cells = n.codebook.Padded(n.K, n.dim)
	cells.Scale(float64(n.size) / n.share)
	return cells, true
}
