package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gossipdex/internal/random"
	"gossipdex/internal/sim"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/model"
	"gossipdex/pkg/vec"
)

// setup is all that a node is given.
type setup struct {
	Options
	port gossip.Port
	data vec.Blocks
	dim  int
	// size is the rough number of nodes.
	size int
	// place is for the protocols with a fixed tree.
	place gossip.Place
	rng   *rand.Rand
	// observe is told of the words at the end of each iteration, and of the cells of the node's own
	// vectors if those words are its estimate of their consensus. Nothing comes back from it.
	observe func(iteration int, words vec.Matrix, own kmeans.Cells)
}

// learner is a node that ends with a codebook.
type learner interface {
	gossip.Node
	// outcome is the node's words, in Mean, with what it knows of their cells in the whole network.
	// A node that was left waiting has not finished.
	outcome() (cells kmeans.Cells, finished bool)
}

func simulate(data *Data, o Options, watch *observer) (*model.Model, error) {
	size, dim := len(data.Nodes), data.Layout.Dim()
	network := sim.New(size, o.Network, o.horizon(size), o.Seed)
	watch.network = network
	if o.Protocol.sharesStart() {
		words := setup{Options: o, data: data.all(), dim: dim, rng: random.New(o.Seed, "seeding", 0)}.randomWords()
		o.Start = model.OfWords(words)
	}
	learners, nodes, places := make([]learner, size), make([]gossip.Node, size), o.Protocol.places(network)
	for i := range learners {
		learners[i] = o.Protocol.newNode(setup{
			Options: o, port: network.Port(i), data: data.Shards[i], dim: dim, size: size, place: places[i],
			rng:     random.New(o.Seed, "node", i),
			observe: func(iteration int, words vec.Matrix, own kmeans.Cells) { watch.see(i, iteration, words, own) },
		})
		nodes[i] = learners[i]
	}
	run := network.Run(nodes)

	m, liveVectors := &model.Model{Training: costs(data, run)}, 0
	for i, node := range data.Nodes {
		if run.Crashed[i] {
			continue
		}
		if planned, ok := learners[i].(plannedNode); ok && planned.refusal() != nil {
			return nil, data.Table.Errorf("%w", planned.refusal())
		}
		liveVectors += data.Shards[i].Rows()
		cells, finished := learners[i].outcome()
		m.Codebooks = append(m.Codebooks, model.Codebook{Node: node, Cells: cells})
		m.Training.Iterations = max(m.Training.Iterations, watch.reached[i])
		if !finished {
			m.Training.Stalled++
		}
	}
	if m.Training.Ticks = watch.lastSeen; o.Protocol == Lean && liveVectors > 0 {
		m.Training.LeftOut = max(0, 1-floats.Sum(m.Codebooks[0].Count)/float64(liveVectors))
	}
	return settle(m, watch.consensus(m.Training.Iterations)), nil
}

// costs is what a run's outcome tells of it.
func costs(data *Data, run sim.Outcome) model.Training {
	size := float64(len(data.Nodes))
	t := model.Training{MessagesPerNode: float64(run.Messages) / size, BytesPerNode: float64(run.Bytes) / size, BusiestNodeBytes: int(run.Busiest)}
	for i, node := range data.Nodes {
		if run.Crashed[i] {
			t.Crashed = append(t.Crashed, node)
		}
	}
	return t
}

// settle keeps one codebook if all are equal to the bit, and otherwise notes their consensus.
func settle(m *model.Model, consensus []float32) *model.Model {
	differs := func(c model.Codebook) bool {
		return !slices.EqualFunc(c.Mean, m.Codebooks[0].Mean, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
	}
	if slices.ContainsFunc(m.Codebooks, differs) {
		m.Training.Consensus = consensus
	} else {
		m.Codebooks = m.Codebooks[:1]
	}
	return m
}
