// Package kernel holds the toolkit's inner loops.
package kernel

import (
	"math"

	"gossipdex/pkg/vec"
)

// Dot is the inner product of a and b.
func Dot(a, b []float32) (sum float32) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// SquaredDistance is |a-b|².
func SquaredDistance(a, b []float32) (sum float32) {
	for i, v := range a {
		sum += (v - b[i]) * (v - b[i])
	}
	return sum
}

// Blend moves dst the share t of the way to src.
func Blend(dst, src []float32, t float32) {
	for i, v := range dst {
		dst[i] += t * (src[i] - v)
	}
}

// Scale multiplies x by s.
func Scale(x []float32, s float32) {
	for i := range x {
		x[i] *= s
	}
}

// SignedSqrt replaces each element by the root of its magnitude, with its sign.
func SignedSqrt(x []float32) {
	for i, v := range x {
		x[i] = float32(math.Copysign(math.Sqrt(math.Abs(float64(v))), float64(v)))
	}
}

// AddResiduals adds x[i] - words[word[i]] to row word[i] of sums.
func AddResiduals(sums []float32, x, words vec.Matrix, word []int32) {
	for i, v := range x.Widened().Floats {
		at := int(word[i/x.Dim])*x.Dim + i%x.Dim
		sums[at] += v - words.Floats[at]
	}
}

// Dots sets out[q*base.Rows()+b] to the inner product of query q and base row b.
func Dots(queries, base vec.Matrix, out []float32) {
	for q := range queries.Rows() {
		for b := range base.Rows() {
			out[q*base.Rows()+b] = Dot(queries.Slice(q, q+1).Floats, base.Slice(b, b+1).Floats)
		}
	}
}

// Quantizer finds nearest words.
type Quantizer struct{ words vec.Matrix }

// NewQuantizer copies words.
func NewQuantizer(words vec.Matrix) *Quantizer {
	return &Quantizer{vec.Matrix{Dim: words.Dim, Floats: words.AppendFloats(nil)}}
}

// Nearest gives each row its nearest word and, unless distance is nil, the squared distance.
func (q *Quantizer) Nearest(x vec.Matrix, word []int32, distance []float32) {
	var row []float32
	for i := range x.Rows() {
		row = x.Slice(i, i+1).AppendFloats(row[:0])
		best := float32(math.Inf(1))
		for j := range q.words.Rows() {
			if d := SquaredDistance(row, q.words.Floats[j*x.Dim:]); d < best {
				best, word[i] = d, int32(j)
			}
		}
		if distance != nil {
			distance[i] = best
		}
	}
}
