package sim

import (
	"math/rand/v2"
	"slices"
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
