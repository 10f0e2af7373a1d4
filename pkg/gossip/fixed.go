package gossip

import "gossipdex/pkg/wire"

// Place is a node's place in a fixed tree.
type Place struct {
	IsRoot   bool
	Parent   Addr
	Children []Addr
}

// FixedTree is a node that carries out a Task over a fixed tree: a state goes down as a wave, and the
// reports come back as its echo. Each node waits for all its children, so a lost message is sent
// again, but one crash stops the whole.
type FixedTree struct {
	worker
	place     Place
	link      retransmitter
	wave      int
	echoes    []Report
	isStarted bool
}

// NewFixedTree makes a node.
func NewFixedTree(c Config, place Place) *FixedTree {
	n := &FixedTree{place: place, link: newRetransmitter(c)}
	n.worker = newWorker(c, func() { n.collect(n.report) })
	return n
}

// treeMessage is a wave or an echo. Its number tells a stale copy from a new one.
type treeMessage struct {
	tag, number int
	content     wire.Message
}

func (m *treeMessage) Encode(e *wire.Encoder) {
	e.Uint(uint64(m.tag))
	e.Uint(uint64(m.number))
	m.content.Encode(e)
}

// Idle implements Node.
func (n *FixedTree) Idle() bool { return n.isStarted }

// Tick implements Node.
func (n *FixedTree) Tick() {
	n.isStarted = true
	n.measure()
}

// Receive implements Node.
func (n *FixedTree) Receive(from Addr, message wire.Message) {
	switch m, _ := n.link.receive(from, message).(*treeMessage); {
	case m == nil:
	case m.tag == tagWave && m.number > n.wave:
		n.spread(m.content.(State))
	case m.tag == tagEcho && m.number == n.wave:
		n.collect(m.content.(Report))
	}
}

func (n *FixedTree) spread(state State) {
	n.wave++
	n.link.forget()
	for _, child := range n.place.Children {
		n.link.send(child, &treeMessage{tagWave, n.wave, state})
	}
	n.adopt(state)
}

func (n *FixedTree) collect(report Report) {
	n.echoes = append(n.echoes, report)
	if len(n.echoes) <= len(n.place.Children) {
		return
	}
	state, reports := n.state, n.echoes
	n.echoes = nil
	if n.place.IsRoot {
		n.Port.Compute(func() { state = n.Task.Decide(state, reports) }, func() { n.spread(state) })
		return
	}
	n.Port.Compute(func() { report = n.Task.Merge(state, reports) }, func() {
		n.link.send(n.place.Parent, &treeMessage{tagEcho, n.wave, report})
	})
}
