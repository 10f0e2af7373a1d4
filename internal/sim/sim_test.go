package sim

import (
	"math"
	"slices"
	"testing"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/wire"
)

type note struct{ sent float64 }

func (note) Encode(e *wire.Encoder) { e.Raw(make([]byte, 10)) }

// chatter sends a note to its first neighbour on each of some ticks.
type chatter struct {
	port           gossip.Port
	left, received int
	ticks          []float64
	delay          float64
}

func (c *chatter) Idle() bool { return c.left == 0 }

func (c *chatter) Tick() {
	c.left, c.ticks = c.left-1, append(c.ticks, c.port.Now())
	c.port.Send(c.port.Neighbour(0), note{c.port.Now()})
}

func (c *chatter) Receive(_ gossip.Addr, m wire.Message) {
	c.received, c.delay = c.received+1, c.delay+c.port.Now()-m.(note).sent
}

const size, notes = 20, 1000

func chat(c Conditions) (all []*chatter, total chatter, outcome Outcome) {
	network := New(size, c, notes/2, 1)
	var nodes []gossip.Node
	for i := range size {
		all = append(all, &chatter{port: network.Port(i), left: notes})
		nodes = append(nodes, all[i])
	}
	outcome = network.Run(nodes)
	for _, c := range all {
		total.received, total.delay = total.received+c.received, total.delay+c.delay
	}
	return all, total, outcome
}

func near(got, want float64) bool { return math.Abs(got/want-1) < 0.03 }

func TestClocksArePoisson(t *testing.T) {
	all, _, outcome := chat(Conditions{})
	var sum, long float64
	for _, c := range all {
		for i := 1; i < notes; i++ {
			gap := c.ticks[i] - c.ticks[i-1]
			if sum += gap; gap > 1 {
				long++
			}
		}
	}
	if !near(sum, size*notes) || !near(long, size*notes/math.E) {
		t.Errorf("gaps add up to %g, and %g are over 1", sum, long)
	}
	if outcome.Traffic != (Traffic{size * notes, 10 * size * notes}) || outcome.Busiest != 10*notes {
		t.Errorf("counted %+v", outcome)
	}
}

func TestMessageFaults(t *testing.T) {
	_, total, outcome := chat(Conditions{Loss: 0.3, Delay: 2})
	if outcome.Messages != size*notes || !near(float64(total.received), 0.7*size*notes) || !near(total.delay/float64(total.received), 2+baseLatency) {
		t.Errorf("%d of %d arrived, %g late in all", total.received, outcome.Messages, total.delay)
	}
	if _, total, _ = chat(Conditions{Duplicate: 0.5}); !near(float64(total.received), 1.5*size*notes) {
		t.Errorf("%d arrived", total.received)
	}
	if _, total, _ = chat(Conditions{Partition: 0.5, PartitionTicks: 400}); total.received > 0.9*size*notes || total.received < 0.6*size*notes {
		t.Errorf("%d arrived through a partition that heals", total.received)
	}
}

func TestNodeFaults(t *testing.T) {
	all, _, outcome := chat(Conditions{Crash: 0.25, Slow: 0.5, Slowness: 10})
	crashed, slow := 0, 0
	for i, c := range all {
		if outcome.Crashed[i] != (c.left > 0) {
			t.Errorf("node %d has %d ticks left", i, c.left)
		}
		if outcome.Crashed[i] {
			crashed++
		} else if c.ticks[notes-1] > 5*notes {
			slow++
		}
	}
	if crashed != 5 || slow < 5 || slow > 10 {
		t.Errorf("%d crashed, and %d of the rest were slow", crashed, slow)
	}
}

func TestGraphsAreConnectedAndTwoWay(t *testing.T) {
	const nodes = 500
	for kind, want := range map[Graph]struct{ degree, maxDepth int }{Ring: {2, 250}, SmallWorld: {6, 20}, Regular: {6, 6}, Complete: {nodes - 1, 8}} {
		network := New(nodes, Conditions{Graph: kind, Degree: 6}, 0, 1)
		places := network.SpanningTree()
		for node := range nodes {
			depth := 0
			for at := node; at != 0; at, depth = int(places[at].Parent), depth+1 {
				if !slices.Contains(places[places[at].Parent].Children, gossip.Addr(at)) {
					t.Fatalf("%s: node %d is not reached", kind, at)
				}
			}
			degree := network.graph.degree(node)
			if depth > want.maxDepth || degree < want.degree || degree > want.degree && kind != SmallWorld {
				t.Fatalf("%s: node %d has degree %d and depth %d", kind, node, degree, depth)
			}
		}
		for node, links := range network.graph.links {
			for i, other := range links {
				if other == node || slices.Index(links, other) != i || !slices.Contains(network.graph.links[other], node) {
					t.Fatalf("%s: bad link from %d to %d", kind, node, other)
				}
			}
		}
	}
}
