package distributed

import (
	"math/rand/v2"
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/internal/spill"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
)

// Protocol is a way for nodes to learn a codebook together.
type Protocol struct {
	// Name, NewNode and Ticks are required.
	Name    string
	NewNode func(Site) Learner
	// Ticks is roughly how long so many iterations take, which is the time in which simulated faults strike.
	Ticks func(iterations, messages, nodes int) float64
	// These say which fields of Config it reads, beside the Rules.
	UsesMessages, UsesShiftRSD bool
	// SharesStart has all nodes given the same first words, for free.
	SharesStart bool
	// StartsAlone says that each node first learns by itself, so that only the outcome can be traced.
	StartsAlone bool
}

func (p *Protocol) String() string { return p.Name }

// Config is what all nodes must agree on beforehand.
type Config struct {
	kmeans.Rules
	// Messages is the paper's M: how many a node sends in an iteration.
	Messages int
	// ShiftRSD is the paper's σ: how unevenly the error may lie over the cells without a shift.
	ShiftRSD float64
}

// Site is all that one node is given.
type Site struct {
	Config
	// Start holds the words that every node starts from, or none.
	Start   vec.Matrix
	Vectors vec.Blocks
	// Dim is the dimension, and Nodes the rough size of the network.
	Dim, Nodes int
	// ID is that of a gossip.Config.
	ID   uint32
	Rand *rand.Rand
	Port gossip.Port
	// Tree is the node's place in a spanning tree, and Star its place around a server.
	Tree, Star gossip.Place
	// Observe is told of the words at the end of each iteration, and of the cells of the node's own
	// vectors if those words are its estimate of their consensus.
	Observe func(iteration int, words vec.Matrix, own kmeans.Cells)
}

// Learner is a node that ends with a codebook.
type Learner interface {
	gossip.Node
	// Codebook is the node's words, in Mean, with what it knows of their cells in the whole network.
	// A node that was left waiting has not finished.
	Codebook() (cells kmeans.Cells, finished bool, err error)
}

// RandomWords returns a copy of Start, or draws K of the node's own vectors. A node with fewer puts
// those at random indices, so that all cells get some, and fills the rest with words too far to win.
func (s Site) RandomWords() vec.Matrix {
	if s.Start.Rows() > 0 {
		return s.Start.Clone()
	}
	words := linalg.Zeros(s.K, s.Dim)
	picked := sampleRows(s.Vectors, s.K, s.Rand)
	if picked.Rows() == 0 {
		return words
	}
	for i, word := range s.Rand.Perm(s.K) {
		vector := words.Row(word)
		copy(vector, picked.Row(i%picked.Rows()))
		if i >= picked.Rows() {
			vector[0] += max(1, vector[0], -vector[0])
		}
	}
	return words
}

// sampleRows returns up to n different rows in random order, as floats.
func sampleRows(data vec.Blocks, n int, rng *rand.Rand) vec.Matrix {
	index := kernel.NewIndex(data)
	rows := index.Rows()
	var sample vec.Matrix
	moved := map[int]int{} // a Fisher-Yates shuffle that stores only what it changed
	at := func(i int) int {
		if row, changed := moved[i]; changed {
			return row
		}
		return i
	}
	for i := range min(n, rows) {
		j := i + rng.IntN(rows-i)
		picked := index.Row(at(j))
		moved[j] = at(i)
		spill.Trim()
		sample = vec.Matrix{Dim: picked.Dim, Floats: picked.AppendFloats(slices.Grow(sample.Floats, (min(n, rows)-i)*picked.Dim))}
	}
	return sample
}
