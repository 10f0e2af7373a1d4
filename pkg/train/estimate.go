package train

import (
	"sync"

	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/wire"
)

// estimate is a node's share of the network's cells, as in sum-weight gossip (Kempe et al., 2003).
// Shares can be halved and added at will, and every share tends to the same means.
type estimate struct {
	kmeans.Cells
	// nodes is the paper's w(K+1): how many nodes' worth of cells the share holds.
	nodes float64
}

// estimates recycles the memory of messages, which a simulation makes by the million.
var estimates = sync.Pool{New: func() any { return new(estimate) }}

// newEstimate returns a share of nothing, whose means are arbitrary.
func newEstimate(k, dim int) *estimate {
	e := estimates.Get().(*estimate)
	if len(e.Count) != k || len(e.Mean) != k*dim {
		e.Cells = kmeans.Cells{Count: make([]float64, k), Mean: make([]float32, k*dim), Distortion: make([]float64, k)}
	}
	clear(e.Count)
	clear(e.Distortion)
	e.nodes = 0
	return e
}

func (e *estimate) release() { estimates.Put(e) }

func (e *estimate) add(other *estimate) {
	e.Add(other.Cells)
	e.nodes += other.nodes
}

func (e *estimate) clone() *estimate {
	twin := newEstimate(len(e.Count), e.Means().Dim)
	copy(twin.Mean, e.Mean)
	copy(twin.Distortion, e.Distortion)
	for word, count := range e.Count {
		twin.Count[word] = float64(float32(count)) // as on the wire
	}
	twin.nodes = e.nodes
	return twin
}

// halve keeps half of the share, and returns the other half.
func (e *estimate) halve() *estimate {
	e.scale(0.5)
	return e.clone()
}

func (e *estimate) scale(share float64) {
	e.Scale(share)
	e.nodes *= share
}

func (e *estimate) Encode(out *wire.Encoder) {
	for _, count := range e.Count {
		out.Float32s(float32(count))
	}
	out.Float32s(e.Mean...)
	out.Float64s(e.Distortion...)
	out.Float64s(e.nodes)
}
