package search

import (
	"math"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Metric is a similarity between vectors. A higher score is closer.
type Metric string

const (
	// Cosine is the cosine of the angle. A zero vector has none, and matches nothing.
	Cosine Metric = "cosine"
	// Dot is the inner product.
	Dot Metric = "dot"
	// L2 is minus the squared distance.
	L2 Metric = "l2"
	// Cosine128 is Cosine after 128 is taken from each coordinate: that of what ToBytes gives.
	Cosine128 Metric = "cosine128"
	// ASMK is the only similarity of sparse signatures.
	ASMK Metric = "asmk"
)

// Metrics lists those of dense vectors.
var Metrics = []Metric{Cosine, Dot, L2, Cosine128}

// IsAngular reports whether only a vector's direction counts.
func (m Metric) IsAngular() bool { return m == Cosine || m == Cosine128 }

// byteZero is the byte that stands for 0, and byteScale what 1 adds to it.
const byteZero, byteScale = 128, 127

// ToBytes writes a unit or zero vector as bytes for Cosine128. All have one scale, so that distances
// between the bytes follow the angles too.
func ToBytes(dst []uint8, unit []float32) {
	for i, v := range unit {
		dst[i] = uint8(byteZero + math.RoundToEven(byteScale*float64(v)))
	}
}

// fromBytes writes what bytes stand for, up to their scale.
func fromBytes(dst []float32, bytes []uint8) {
	clear(dst)
	kernel.Restore(dst, dst, bytes, 1)
}

// Values returns stored vectors as the floats that they stand for. It may share x's memory.
func (m Metric) Values(x vec.Matrix) vec.Matrix { return m.valuesIn(new([]float32), x) }

// valuesIn is Values in memory that is used again.
func (m Metric) valuesIn(room *[]float32, x vec.Matrix) vec.Matrix {
	if m != Cosine128 && !x.IsBytes() {
		return x
	}
	*room = vec.Resized(*room, x.Rows()*x.Dim)
	values := *room
	switch {
	case len(values) == 0:
		values = []float32{} // nil would stand for bytes
	case m != Cosine128:
		kernel.Widen(values, x.Bytes)
	case x.IsBytes():
		fromBytes(values, x.Bytes)
	}
	for i, v := range x.Floats {
		values[i] = v - byteZero
	}
	return vec.Matrix{Dim: x.Dim, Floats: values}
}
