package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/model"
	"gossipdex/pkg/random"
	"gossipdex/pkg/sim"
	"gossipdex/pkg/vec"
)

// Protocol is a way for nodes to learn together.
type Protocol string

const (
	// Paper is Algorithms 1 to 4 of Fellus, Picard and Gosselin (2015).
	Paper Protocol = "paper"
	// Central gathers all the vectors in one place.
	Central Protocol = "central"
)

// Protocols lists them all.
var Protocols = []Protocol{Paper, Central}

// protocol is what the simulation needs to know of one.
type protocol struct {
	newNode func(setup) learner
	// averages says that Options.Messages and Options.ShiftRSD apply.
	averages bool
}

var protocols = map[Protocol]protocol{
	Paper: {newNode: newPaperNode, averages: true},
}

// setup is all that a node is given.
type setup struct {
	Options
	port gossip.Port
	data vec.Blocks
	dim  int
	// size is the rough number of nodes.
	size int
	rng  *rand.Rand
	// observe is told of the end of each iteration. Nothing comes back from it.
	observe func(iteration int)
}

// learner is a node that ends with a codebook.
type learner interface {
	gossip.Node
	// outcome is the node's words, in Mean, with what it knows of their cells in the whole network.
	outcome() kmeans.Cells
	// local is the cells of the node's own vectors in its last pass.
	local() kmeans.Cells
}

func simulate(data *Data, o Options) (*model.Model, error) {
	size := len(data.Nodes)
	network := sim.New(size, o.Network, 0, o.Seed)
	learners, nodes := make([]learner, size), make([]gossip.Node, size)
	m := &model.Model{}
	observe := func(iteration int) {
		if iteration > m.Training.Iterations {
			if m.Training.Iterations = iteration; o.Progress != nil {
				o.Progress(iteration)
			}
		}
	}
	for i := range learners {
		learners[i] = protocols[o.Protocol].newNode(setup{
			Options: o, port: network.Port(i), data: data.Shards[i], dim: data.Layout.Dim(), size: size,
			rng: random.New(o.Seed, "node", i), observe: observe,
		})
		nodes[i] = learners[i]
	}
	outcome := network.Run(nodes)
	m.Training.MessagesPerNode = float64(outcome.Messages) / float64(size)
	m.Training.BytesPerNode = float64(outcome.Bytes) / float64(size)

	var live []learner
	for i, node := range data.Nodes {
		if outcome.Crashed[i] {
			m.Training.Crashed = append(m.Training.Crashed, node)
		} else {
			live, m.Codebooks = append(live, learners[i]), append(m.Codebooks, model.Codebook{Node: node, Cells: learners[i].outcome()})
		}
	}
	if slices.ContainsFunc(m.Codebooks, func(c model.Codebook) bool { return !sameBits(c.Mean, m.Codebooks[0].Mean) }) {
		m.Training.Consensus = consensus(live).Mean
	} else {
		m.Codebooks = m.Codebooks[:1]
	}
	return m, nil
}

func sameBits(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
}

// consensus is the paper's equation 10: the means of the nodes' cells, joined index by index.
func consensus(nodes []learner) kmeans.Cells {
	all := kmeans.EmptyCells(nodes[0].outcome().Means())
	for _, node := range nodes {
		all.Add(node.local())
	}
	return all
}
