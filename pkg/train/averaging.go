package train

import (
	"math"
	"slices"

	"gossipdex/internal/random"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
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
	rule  aggregation
	shard *kmeans.Shard
	words vec.Matrix
	// own is the cells of the node's vectors, and known those of the network at the last iteration.
	own, known kmeans.Cells
	// share is being gossiped; early gathers what comes from nodes that are an iteration ahead.
	share, early    *estimate
	iteration, last int
	clock           float32
	isBusy, isDone  bool
}

// settlingIterations is how many iterations before the last one shifts cease, so that none is left half done.
const settlingIterations = 5

func newAveragingNode(s setup, rule aggregation) learner {
	words := s.randomWords()
	return &averagingNode{setup: s, rule: rule, shard: kmeans.NewShard(s.data), words: words, last: s.Iterations, known: kmeans.EmptyCells(words)}
}

// randomWords returns a copy of Start, or draws K of the node's own vectors. A node with fewer puts
// those at random indices, so that all cells get some, and fills the rest with words too far to win.
func (s setup) randomWords() vec.Matrix {
	if s.Start != nil {
		return kmeans.EmptyCells(s.Start.Words()).Means()
	}
	words := vec.Matrix{Dim: s.dim, Floats: make([]float32, s.K*s.dim)}
	picked := sampleRows(s.data, s.K, s.rng)
	for i, word := range s.rng.Perm(s.K * min(1, picked.Rows())) {
		vector := words.Slice(word, word+1).Floats
		if copy(vector, picked.Floats[i%picked.Rows()*s.dim:]); i >= picked.Rows() {
			vector[0] += max(1, float32(math.Abs(float64(vector[0]))))
		}
	}
	return words
}

// shareMessage carries part of a node's estimate; without one, it only says that the run is over.
type shareMessage struct {
	iteration, last int
	clock           float32
	isAnswer        bool
	share           *estimate
}

func (m *shareMessage) Encode(e *wire.Encoder) {
	e.Uint(uint64(m.iteration))
	e.Uint(uint64(m.last))
	e.Float32s(m.clock)
	e.Bool(m.isAnswer)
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
			n.send(to, n.rule.offer(n), false)
		}
		n.clock++
		n.advance()
	}
}

func (n *averagingNode) send(to gossip.Addr, share *estimate, isAnswer bool) {
	n.port.Send(to, &shareMessage{isAnswer: isAnswer, iteration: n.iteration, last: n.last, clock: n.clock, share: share})
}

func (n *averagingNode) Receive(from gossip.Addr, message wire.Message) {
	m := message.(*shareMessage)
	if n.isDone {
		if m.share != nil {
			n.send(from, nil, true)
		}
		return
	}
	if n.last = min(n.last, m.last); !m.isAnswer {
		n.clock = (n.clock + m.clock) / 2
	}
	switch {
	case m.share == nil:
		n.clock = m.clock
	case n.rule.averages && (n.isBusy || m.iteration != n.iteration): // it takes two to average
	case m.iteration == n.iteration:
		if n.rule.answers && !m.isAnswer && !n.isBusy {
			n.send(from, n.rule.offer(n), true)
		}
		n.absorb(m.share)
	case m.iteration > n.iteration:
		if n.early == nil {
			n.early = newEstimate(n.K, n.dim)
		}
		n.early.add(m.share)
	}
	n.advance()
}

func (n *averagingNode) absorb(share *estimate) {
	if n.share.add(share); n.rule.averages {
		n.share.scale(1 / n.share.nodes)
	}
}

func (n *averagingNode) assign() {
	n.isBusy = true
	n.port.Compute(func() { n.shard.AssignInto(&n.own, n.words) }, func() {
		n.isBusy = false
		n.absorb(&estimate{n.own, 1})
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
	n.observe(n.iteration, n.known.Means(), n.own)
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
	rng := random.New(n.Seed, "shift", n.iteration)
	refilled, hasEmptyCells := kmeans.Refill(n.known, rng)
	isUneven := hasEmptyCells || errors[full] > errors[spare] && relativeDeviation(errors) >= n.ShiftRSD
	switch {
	case !n.Shift || !isUneven || n.iteration+settlingIterations >= n.last:
		n.last = min(n.last, n.iteration+2) // one more, for the news to spread
	case hasEmptyCells:
		n.words = refilled // all at once, where the paper would spend a descent on each
	default:
		kmeans.Split(n.words, full, spare, errors[full]/n.known.Count[full], rng)
	}
}

// relativeDeviation is the paper's RSD: the standard deviation over the mean.
func relativeDeviation(values []float64) float64 {
	var sum, squares float64
	for _, v := range values {
		sum, squares = sum+v, squares+v*v
	}
	return math.Sqrt(max(0, squares*float64(len(values))/(sum*sum)-1))
}

func (n *averagingNode) outcome() (cells kmeans.Cells, finished bool) { return n.known, true }
