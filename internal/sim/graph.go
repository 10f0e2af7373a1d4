package sim

import (
	"math/rand/v2"
	"slices"

	"gossipdex/pkg/gossip"
)

// Graph is a way to choose each node's neighbours. All give connected graphs with two-way links.
type Graph string

const (
	// Complete links every node to every other.
	Complete Graph = "complete"
	// Ring links each node to the one before and the one after.
	Ring Graph = "ring"
	// SmallWorld links each node to its nearest on a ring, and adds a random shortcut for one link in
	// ten (Newman and Watts, 1999).
	SmallWorld Graph = "small-world"
	// Regular gives all nodes the same even number of random neighbours.
	Regular Graph = "regular"
)

// Graphs lists them all.
var Graphs = []Graph{Complete, Ring, SmallWorld, Regular}

// graph lists each node's neighbours, unless it is complete.
type graph struct {
	nodes int
	links [][]int
}

func (g graph) degree(node int) int {
	if g.links == nil {
		return g.nodes - 1
	}
	return len(g.links[node])
}

func (g graph) neighbour(node, i int) int {
	if g.links == nil {
		return (node + 1 + i) % g.nodes
	}
	return g.links[node][i]
}

func newGraph(kind Graph, nodes, degree int, rng *rand.Rand) graph {
	reach := max(1, degree/2)
	if kind == Ring {
		reach = 1
	}
	if kind == Complete || kind == "" || 2*reach >= nodes-1 {
		return graph{nodes: nodes}
	}
	g := graph{nodes, make([][]int, nodes)}
	for node := range nodes {
		for step := 1; step <= reach; step++ {
			g.link(node, (node+step)%nodes)
		}
	}
	switch kind {
	case SmallWorld:
		for range (nodes*reach + 9) / 10 {
			if a, b := rng.IntN(nodes), rng.IntN(nodes); g.canLink(a, b) {
				g.link(a, b)
			}
		}
	case Regular:
		g.shuffle(10*nodes*reach, rng)
	}
	return g
}

func (g graph) canLink(a, b int) bool { return a != b && !slices.Contains(g.links[a], b) }

func (g graph) link(a, b int) {
	g.links[a], g.links[b] = append(g.links[a], b), append(g.links[b], a)
}

// shuffle swaps the ends of random pairs of links, which keeps every degree. It spares the links
// of the ring, so that the graph stays connected.
func (g graph) shuffle(swaps int, rng *rand.Rand) {
	pick := func() (a, b int, isOnRing bool) {
		a = rng.IntN(g.nodes)
		b = g.links[a][rng.IntN(len(g.links[a]))]
		return a, b, (a+1)%g.nodes == b || (b+1)%g.nodes == a
	}
	redirect := func(node, from, to int) { g.links[node][slices.Index(g.links[node], from)] = to }
	for range swaps {
		a, b, spareFirst := pick()
		c, d, spareSecond := pick()
		if !spareFirst && !spareSecond && g.canLink(a, d) && g.canLink(c, b) {
			redirect(a, b, d)
			redirect(d, c, a)
			redirect(c, d, b)
			redirect(b, a, c)
		}
	}
}

// SpanningTree gives each node its place in a tree of the graph's links, rooted at node 0. It is as
// shallow as can be, except on a complete graph, where it is binary rather than a star.
func (n *Network) SpanningTree() []gossip.Place {
	places := make([]gossip.Place, len(n.hosts))
	places[0].IsRoot = true
	reached := make([]bool, len(places))
	reached[0] = true
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		candidates := []int{2*parent + 1, 2*parent + 2}
		if n.graph.links != nil {
			candidates = n.graph.links[parent]
		}
		for _, child := range candidates {
			if child < len(places) && !reached[child] {
				reached[child] = true
				queue = append(queue, child)
				places[child].Parent = gossip.Addr(parent)
				places[parent].Children = append(places[parent].Children, gossip.Addr(child))
			}
		}
	}
	return places
}

// Star makes node 0 the parent of all others, whatever the graph: anyone can reach a server.
func (n *Network) Star() []gossip.Place {
	places := make([]gossip.Place, len(n.hosts))
	places[0].IsRoot = true
	for child := 1; child < len(places); child++ {
		places[0].Children = append(places[0].Children, gossip.Addr(child))
	}
	return places
}
