package distributed

import (
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gossipdex/internal/linalg"
	"gossipdex/internal/random"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Paper is Algorithms 1 to 4 of Fellus, Picard and Gosselin (2015).
var Paper = BySumWeight("paper", gossip.PushSum, false)

// BySumWeight makes a protocol of the paper's Algorithms 1 and 4, with some way to mix the nodes' cells.
func BySumWeight(name string, exchange gossip.Exchange, sharesStart bool) *Protocol {
	return &Protocol{
		Name:         name,
		NewNode:      func(s Site) Learner { return newPaperNode(s, exchange) },
		Ticks:        func(iterations, messages, _ int) float64 { return float64(iterations * messages) },
		UsesMessages: true,
		UsesShiftRSD: true,
		SharesStart:  sharesStart,
	}
}

// SettlingIterations is how many iterations before the end shifts cease, so that none is left half done.
const SettlingIterations = 5

// paperNode is Algorithm 1, as a gossip.Iterative. In each iteration it assigns its own vectors, takes
// the means of its share of all cells as its words, and may shift one of them.
type paperNode struct {
	gossip.Node
	Site
	shard *kmeans.Shard
	words vec.Matrix
	// own is the cells of the node's vectors, and known those of the network at the last iteration.
	own, known kmeans.Cells
}

func newPaperNode(s Site, exchange gossip.Exchange) *paperNode {
	words := s.RandomWords()
	n := &paperNode{Site: s, shard: kmeans.NewShard(s.Vectors), words: words, known: kmeans.EmptyCells(words)}
	n.Node = gossip.NewSumWeight(gossip.SumWeightConfig{
		Port: s.Port, Work: n, Exchange: exchange, Messages: s.Messages, Iterations: s.Iterations, Rand: s.Rand,
	})
	return n
}

func (n *paperNode) Codebook() (cells kmeans.Cells, finished bool, err error) {
	return n.known, true, nil
}

func (n *paperNode) Zero() gossip.Sum { return newCellSum(n.K, n.Dim) }

func (n *paperNode) Measure() gossip.Sum {
	n.shard.AssignInto(&n.own, n.words)
	return &cellSum{n.own}
}

func (n *paperNode) Update(estimate gossip.Share, iteration, left int) (hasConverged bool) {
	clear(n.known.Count)
	clear(n.known.Distortion)
	n.known.Add(estimate.Sum.(*cellSum).Cells) // a cell of no weight keeps its word
	n.known.Scale(float64(n.Nodes) / max(estimate.Weight, 1e-100))
	count, distortion := n.known.Totals()
	// The paper compares two successive estimates of the error, whose noise would make nodes
	// trigger at random. The gain of the update itself is the same test without that noise.
	gain := n.known.Recentre(n.words)
	copy(n.words.Floats, n.known.Mean)
	n.Observe(iteration+1, n.known.Means(), n.own)
	if n.Tolerance == 0 || count == 0 || gain > n.Tolerance*distortion {
		return false
	}
	return !n.Shift || left < SettlingIterations || !n.shift(iteration)
}

// shift is Algorithm 4. It reports whether the error lay unevenly enough to move a word.
func (n *paperNode) shift(iteration int) bool {
	rng := random.New(n.Seed, "shift", iteration)
	if refilled, hasEmptyCells := kmeans.Refill(n.known, rng); hasEmptyCells {
		n.words = refilled // all at once, where the paper would spend a descent on each
		return true
	}
	errors := n.known.Distortion
	full := floats.MaxIdx(errors)
	spare := floats.MinIdx(errors)
	isUneven := errors[full] > errors[spare] && relativeDeviation(errors) >= n.ShiftRSD
	if isUneven {
		kmeans.Split(n.words, full, spare, errors[full]/n.known.Count[full], rng)
	}
	return isUneven
}

// relativeDeviation is the paper's RSD: the standard deviation over the mean.
func relativeDeviation(values []float64) float64 {
	mean, deviation := stat.PopMeanStdDev(values, nil)
	return deviation / mean
}

// cellSum is cells as a gossip.Sum.
type cellSum struct{ kmeans.Cells }

// cellSums recycles the memory of messages, which a simulation makes by the million.
var cellSums = sync.Pool{New: func() any { return new(cellSum) }}

// newCellSum returns empty cells, whose means are arbitrary.
func newCellSum(k, dim int) *cellSum {
	s := cellSums.Get().(*cellSum)
	if len(s.Count) != k || len(s.Mean) != k*dim {
		s.Cells = kmeans.EmptyCells(linalg.Zeros(k, dim))
	}
	clear(s.Count)
	clear(s.Distortion)
	return s
}

func (s *cellSum) Recycle() { cellSums.Put(s) }

func (s *cellSum) Add(other gossip.Sum) { s.Cells.Add(other.(*cellSum).Cells) }

func (s *cellSum) Clone() gossip.Sum {
	twin := newCellSum(len(s.Count), s.Means().Dim)
	copy(twin.Mean, s.Mean)
	copy(twin.Distortion, s.Distortion)
	for word, count := range s.Count {
		twin.Count[word] = float64(float32(count)) // as on the wire
	}
	return twin
}

func (s *cellSum) Encode(e *wire.Encoder) {
	for _, count := range s.Count {
		e.Float32s(float32(count))
	}
	e.Float32s(s.Mean...)
	e.Float64s(s.Distortion...)
}
