package pca

import (
	"gossipdex/internal/quantise"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Bounds on the numbers in a message. Within them, no product of a state and a report overflows.
const (
	maxVectors = 1 << 50
	maxAxis    = 2
	// MaxVariance bounds the total variance of the vectors.
	MaxVariance = 1e30
)

func (t *task) MaxMessage() int {
	const spareRows = 2 // the mean and the variances
	return 4 * (t.Width() + spareRows) * t.Dim
}

func (s *state) Encode(e *wire.Encoder) {
	e.Uint(uint64(s.iteration))
	e.Bool(s.isFinal)
	e.Uint(uint64(s.vectors))
	if e.Bool(s.mean != nil) {
		e.Float32s(s.mean...)
	}
	e.Float32s(s.total, s.gain)
	e.Uint(uint64(len(s.variances)))
	e.Float32s(s.variances...)
	s.sent.Encode(e)
}

func (t *task) DecodeState(d *wire.Decoder) gossip.State {
	s := &state{iteration: d.Int(max(2, t.Iterations)), isFinal: d.Bool(), vectors: d.Int(maxVectors)}
	if d.Bool() {
		s.mean = d.Float32s(t.Dim, -2*vec.MaxMagnitude, 2*vec.MaxMagnitude)
	}
	s.total = d.Float32(0, MaxVariance)
	s.gain = d.Float32(0, 2*MaxVariance)
	s.variances = d.Float32s(d.Int(t.Dims), 0, 2*MaxVariance)
	s.sent = quantise.Decode(d, t.Width()*t.Dim, maxAxis)
	s.axes = vec.Matrix{Dim: t.Dim, Floats: s.sent.Values()}
	rows, variances := t.Width(), t.Dims
	switch {
	case s.iteration == 0:
		rows, variances = 0, 0
	case s.isFinal:
		rows = t.Dims
	case s.iteration == 1:
		variances = 0
	}
	d.Require(s.sent.Len() == rows*t.Dim && len(s.variances) == variances && (rows == 0 || s.mean != nil), "the state's parts do not agree")
	return s
}

func (r *report) Encode(e *wire.Encoder) {
	e.Uint(uint64(r.count))
	e.Float64s(r.total)
	r.average.Encode(e)
}

func (t *task) DecodeReport(d *wire.Decoder) gossip.Report {
	return &report{t.Rules, d.Int(maxVectors), d.Float64(0, MaxVariance), quantise.Decode(d, t.Width()*t.Dim, MaxVariance), 0}
}

func (r *report) Fits(current gossip.State) bool {
	switch size := r.average.Len(); {
	case r.count == 0:
		return size == 0
	case current.(*state).mean == nil:
		return size == r.Dim
	default:
		return size == r.Width()*r.Dim
	}
}

// mayRound is false for short vectors, whose messages are small and whose variances are often far apart.
func (r Rules) mayRound() bool { return !r.Exact && r.Dim >= 1024 }

// isRounded reports whether a state's axes, and the products with them, travel at a byte a number.
// That adds about a ten-thousandth of the first variance to the others, so they must stand well above it.
func (t *task) isRounded(s *state) bool {
	const leastShare = 1e-3
	return t.mayRound() && s.mean != nil && !t.mayFallBelow(leastShare, s)
}

// ReportBytes is roughly the size of a report or a state.
func (r Rules) ReportBytes() int {
	if r.mayRound() {
		return r.Width() * r.Dim
	}
	return 4 * r.Width() * r.Dim
}
