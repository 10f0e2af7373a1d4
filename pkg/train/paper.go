package train

import (
	"math"
	"slices"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/random"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// averagingNode is the paper's Algorithm 1. In each iteration it assigns its own vectors, gossips
// the cells for M ticks (Algorithms 2 and 3), takes the means of its share as its words, and may
// shift one of them (Algorithm 4). It never waits for another node.
//
// The paper does not say how nodes on free-running clocks stay in the same iteration, or stop
// together. Here each message carries its iteration, the sender's count of ticks, which the receiver
// averages with its own, and the earliest last iteration that any node has called for.
type averagingNode struct {
	setup
	shard *kmeans.Shard
	words vec.Matrix
	// own is the cells of the node's vectors, and known those of the network, at the last iteration.
	own, known kmeans.Cells
	// share is being gossiped; early gathers what comes from nodes that are an iteration ahead.
	share, early    *estimate
	iteration, last int
	clock           float32
	isBusy, isDone  bool
}

// settlingIterations is how many iterations before the last one shifts cease, so that none is left half done.
const settlingIterations = 5

func newPaperNode(s setup) learner {
	words := s.start(func() vec.Matrix { return randomWords(s) })
	return &averagingNode{setup: s, shard: kmeans.NewShard(s.data), words: words, last: s.Iterations, known: kmeans.EmptyCells(words)}
}

// randomWords draws K of a node's own vectors. A node with fewer puts those at random indices, so that
// all cells get some, and fills the rest with a copy that is too far to win.
func randomWords(s setup) vec.Matrix {
	words := vec.Matrix{Dim: s.dim, Floats: make([]float32, s.K*s.dim)}
	rows := s.data.Rows()
	if rows == 0 {
		return words
	}
	picks := map[int]bool{}
	for _, word := range s.rng.Perm(s.K) {
		row := s.rng.IntN(rows)
		for len(picks) < rows && picks[row] {
			row = (row + 1) % rows
		}
		vector := s.data.Row(row).AppendFloats(words.Slice(word, word).Floats)
		if picks[row] {
			vector[0] += max(1, float32(math.Abs(float64(vector[0]))))
		}
		picks[row] = true
	}
	return words
}

// shareMessage carries part of a node's estimate; without one, it only says that the run is over.
type shareMessage struct {
	iteration, last int
	clock           float32
	share           *estimate
}

func (m *shareMessage) Encode(e *wire.Encoder) {
	e.Uint(uint64(m.iteration))
	e.Uint(uint64(m.last))
	e.Float32s(m.clock)
	if e.Bool(m.share != nil) {
		m.share.Encode(e)
	}
}

func (m *shareMessage) Recycle() {
	if m.share != nil {
		m.share.release()
	}
}

func (n *averagingNode) Idle() bool { return n.isDone }

func (n *averagingNode) Tick() {
	switch {
	case n.share == nil:
		n.share = newEstimate(n.K, n.dim)
		n.assign()
	case !n.isBusy:
		if to, found := gossip.RandomNeighbour(n.port, n.rng); found {
			n.send(to, n.share.halve())
		}
		n.clock++
		n.advance()
	}
}

func (n *averagingNode) send(to gossip.Addr, share *estimate) {
	n.port.Send(to, &shareMessage{iteration: n.iteration, last: n.last, clock: n.clock, share: share})
}

func (n *averagingNode) Receive(from gossip.Addr, message wire.Message) {
	m := message.(*shareMessage)
	if n.isDone {
		if m.share != nil {
			n.send(from, nil)
		}
		return
	}
	n.last, n.clock = min(n.last, m.last), (n.clock+m.clock)/2
	switch {
	case m.share == nil:
		n.clock = m.clock
	case m.iteration == n.iteration:
		n.share.add(m.share)
	case m.iteration > n.iteration:
		if n.early == nil {
			n.early = newEstimate(n.K, n.dim)
		}
		n.early.add(m.share)
	}
	n.advance()
}

func (n *averagingNode) assign() {
	var own kmeans.Cells
	n.isBusy = true
	n.port.Compute(func() { own = n.shard.Assign(n.words) }, func() {
		n.own, n.isBusy = own, false
		n.share.add(&estimate{own, 1})
		n.advance()
	})
}

// advance ends the iteration if its time is up.
func (n *averagingNode) advance() {
	if n.isBusy || n.isDone {
		return
	}
	if n.iteration >= n.last { // it ran on, unaware that the others had stopped
		n.isDone = true
		return
	}
	if n.clock < float32((n.iteration+1)*n.Messages) {
		return
	}
	n.update()
	n.iteration++
	n.observe(n.iteration)
	if n.isDone = n.iteration >= n.last; n.isDone {
		return
	}
	n.share.release()
	if n.share, n.early = n.early, nil; n.share == nil {
		n.share = newEstimate(n.K, n.dim)
	}
	n.assign()
}

// update takes the share's means as the words, and applies Algorithm 4.
func (n *averagingNode) update() {
	clear(n.known.Count)
	clear(n.known.Distortion)
	n.known.Add(n.share.Cells) // a cell of no weight keeps its word
	n.known.Scale(float64(n.size) / max(n.share.nodes, 1e-100))
	count, distortion := n.known.Totals()
	// The paper compares two successive estimates of the error, whose noise would make nodes
	// trigger at random. The gain of the update itself is the same test without that noise.
	gain := n.known.Recentre(n.words)
	copy(n.words.Floats, n.known.Mean)
	if n.Tolerance == 0 || count == 0 || gain > n.Tolerance*distortion {
		return
	}
	errors := n.known.Distortion
	full, spare := slices.Index(errors, slices.Max(errors)), slices.Index(errors, slices.Min(errors))
	empty := slices.Index(n.known.Count, 0)
	isUneven := errors[full] > 0 && (empty >= 0 || relativeDeviation(errors) >= n.ShiftRSD)
	if !n.Shift || !isUneven || full == spare || n.iteration+settlingIterations >= n.last {
		n.last = min(n.last, n.iteration+2) // one more, for the news to spread
		return
	}
	if empty >= 0 {
		spare = empty
	}
	kmeans.Split(n.words, full, spare, errors[full]/n.known.Count[full], random.New(n.Seed, "shift", n.iteration))
}

// relativeDeviation is the paper's RSD: the standard deviation over the mean.
func relativeDeviation(values []float64) float64 {
	var sum, squares float64
	for _, v := range values {
		sum, squares = sum+v, squares+v*v
	}
	return math.Sqrt(max(0, squares*float64(len(values))/(sum*sum)-1))
}

func (n *averagingNode) outcome() kmeans.Cells { return n.known }
func (n *averagingNode) local() kmeans.Cells   { return n.own }
