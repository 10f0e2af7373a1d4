package train

import (
	"math"

	"gossipdex/internal/sim"
	"gossipdex/pkg/gossip"
)

// Protocol is a way for nodes to learn together.
type Protocol string

const (
	// Lean gathers exact cells by gossip.Lottery, and ends with one codebook.
	Lean Protocol = "lean"
	// Paper is Algorithms 1 to 4 of Fellus, Picard and Gosselin (2015).
	Paper Protocol = "paper"
	// Central gathers all the vectors in one place.
	Central Protocol = "central"
	// Isolated nodes send nothing.
	Isolated Protocol = "isolated"
	// Master has node 0 add up all nodes' cells in each iteration (Durut et al., 2012).
	Master Protocol = "master"
	// Tree adds them up along a spanning tree (Eisenhardt et al., 2003).
	Tree Protocol = "tree"
	// Neighbours averages only a few neighbours' own cells (Datta et al., 2006).
	Neighbours Protocol = "neighbours"
	// Newscast has pairs of nodes replace their estimates by the mean (Kowalczyk and Vlassis, 2004).
	Newscast Protocol = "newscast"
	// Epidemic has pairs of nodes swap halves of their sums and weights (Di Fatta et al., 2012).
	Epidemic Protocol = "epidemic"
	// Januzaj has node 0 cluster the codebooks that nodes learnt alone.
	Januzaj Protocol = "januzaj"
	// Nikseresht merges such codebooks by gossip.
	Nikseresht Protocol = "nikseresht"
)

// Protocols lists them all.
var Protocols = []Protocol{Lean, Paper, Central, Isolated, Master, Tree, Neighbours, Newscast, Epidemic, Januzaj, Nikseresht}

// UsesMessages reports whether Options.Messages applies.
func (p Protocol) UsesMessages() bool { return p.averages() || p == Nikseresht }

// CanWithhold reports whether Options.MinCell applies.
func (p Protocol) CanWithhold() bool { return p == Lean || p == Master || p == Tree }

// averages reports whether nodes follow the paper's Algorithms 1 and 4.
func (p Protocol) averages() bool { return aggregations[p].offer != nil }

// aggregation is all that sets apart the protocols that average cells by gossip.
type aggregation struct {
	// offer is what a node sends on a tick.
	offer func(*averagingNode) *estimate
	// answers makes the receiver send its own offer back.
	answers bool
	// averages keeps the weight of an estimate at one node's worth.
	averages bool
}

var aggregations = map[Protocol]aggregation{
	Paper:      {offer: func(n *averagingNode) *estimate { return n.share.halve() }},
	Epidemic:   {offer: func(n *averagingNode) *estimate { return n.share.halve() }, answers: true},
	Newscast:   {offer: func(n *averagingNode) *estimate { return n.share.clone() }, answers: true, averages: true},
	Neighbours: {offer: func(n *averagingNode) *estimate { return (&estimate{n.own, 1}).clone() }},
}

// sharesStart reports whether the protocol's authors give all nodes the same first words.
func (p Protocol) sharesStart() bool { return p.averages() && p != Paper }

func (p Protocol) newNode(s setup) learner {
	switch p {
	case Lean:
		return newLeanNode(s)
	case Isolated:
		return newIsolatedNode(s)
	case Master, Tree:
		return newTreeNode(s)
	case Januzaj:
		return newJanuzajNode(s)
	case Nikseresht:
		return newNiksereshtNode(s)
	default:
		return newAveragingNode(s, aggregations[p])
	}
}

// places lays out the fixed tree of the protocols that have one.
func (p Protocol) places(network *sim.Network) []gossip.Place {
	if p == Tree {
		return network.SpanningTree()
	}
	return network.Star()
}

// horizon is roughly the ticks that the first iterations take: the time in which faults strike.
func (o Options) horizon(size int) float64 {
	iterations := float64(min(o.Iterations, 20))
	switch p := o.Protocol; {
	case p == Lean:
		return iterations * gossip.RoundTicks(size)
	case p.averages():
		return iterations * float64(o.Messages)
	case p == Nikseresht:
		return float64(o.Messages)
	case p == Tree:
		return iterations * (1 + math.Log2(float64(size))/2)
	case p == Master:
		return iterations * 1.5
	default:
		return 2 + math.Log(float64(size))
	}
}

// iteratesTogether is false where nodes first learn alone, so that only the outcome can be traced.
func (p Protocol) iteratesTogether() bool { return p != Isolated && p != Januzaj && p != Nikseresht }
