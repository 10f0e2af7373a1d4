// Package vec holds vectors in the two element types that the toolkit computes with.
package vec

import (
	"fmt"
	"slices"
)

// Limits on vectors. Within them, every squared distance fits a float32.
const (
	MaxDim       = 1 << 22
	MaxMagnitude = 1e15
)

// byteAsFloat is quicker than converting, each of which waits for the one before on amd64.
var byteAsFloat = func() (floats [256]float32) {
	for b := range floats {
		floats[b] = float32(b)
	}
	return floats
}()

// Matrix is a run of vectors, one after another. At most one of Bytes and Floats is non-nil.
type Matrix struct {
	Dim    int
	Bytes  []uint8
	Floats []float32
}

// FromRows copies vectors into a matrix. They must have one dimension, and lie within the limits.
func FromRows(vectors [][]float32) (Matrix, error) {
	if len(vectors) == 0 || len(vectors[0]) == 0 || len(vectors[0]) > MaxDim {
		return Matrix{}, fmt.Errorf("want at least one vector, of a dimension from 1 to %d", MaxDim)
	}
	for i, vector := range vectors {
		if len(vector) != len(vectors[0]) {
			return Matrix{}, fmt.Errorf("vector %d has dimension %d, but the first has %d", i, len(vector), len(vectors[0]))
		}
		if at := FirstBeyondLimit(vector); at >= 0 {
			return Matrix{}, fmt.Errorf("vector %d holds %g, which is not a finite number within ±%g", i, vector[at], MaxMagnitude)
		}
	}
	return Matrix{Dim: len(vectors[0]), Floats: slices.Concat(vectors...)}, nil
}

// FirstBeyondLimit is the place of the first number that is not finite and within MaxMagnitude, or -1.
func FirstBeyondLimit(floats []float32) int {
	return slices.IndexFunc(floats, func(f float32) bool { return !(f >= -MaxMagnitude && f <= MaxMagnitude) })
}

// IsBytes reports whether the elements are uint8.
func (m Matrix) IsBytes() bool { return m.Floats == nil }

// Rows is the number of vectors.
func (m Matrix) Rows() int {
	if m.Dim == 0 {
		return 0
	}
	return (len(m.Bytes) + len(m.Floats)) / m.Dim
}

// Row is vector i of a matrix of floats, in m's memory.
func (m Matrix) Row(i int) []float32 { return m.Floats[i*m.Dim : (i+1)*m.Dim] }

// Slice returns the rows from lo up to hi, sharing m's memory.
func (m Matrix) Slice(lo, hi int) Matrix {
	if m.IsBytes() {
		return Matrix{Dim: m.Dim, Bytes: m.Bytes[lo*m.Dim : hi*m.Dim]}
	}
	return Matrix{Dim: m.Dim, Floats: m.Floats[lo*m.Dim : hi*m.Dim]}
}

// AppendFloats appends every element to dst as a float32.
func (m Matrix) AppendFloats(dst []float32) []float32 {
	start := len(dst)
	dst = slices.Grow(dst, len(m.Bytes))[:start+len(m.Bytes)]
	widened := dst[start:][:len(m.Bytes)]
	for i, b := range m.Bytes {
		widened[i] = byteAsFloat[b]
	}
	return append(dst, m.Floats...)
}

// Clone returns a copy.
func (m Matrix) Clone() Matrix { return Matrix{m.Dim, slices.Clone(m.Bytes), slices.Clone(m.Floats)} }

// Widened returns m with float32 elements, copying only if it holds bytes.
func (m Matrix) Widened() Matrix {
	if !m.IsBytes() {
		return m
	}
	return Matrix{Dim: m.Dim, Floats: m.AppendFloats(make([]float32, 0, len(m.Bytes)))}
}

// Plus returns the elements in float64, with an origin added to each row. It may be nil.
func (m Matrix) Plus(origin []float64) []float64 {
	floats := m.Widened().Floats
	values := make([]float64, len(floats))
	for i, v := range floats {
		values[i] = float64(v)
		if origin != nil {
			values[i] += origin[i%m.Dim]
		}
	}
	return values
}

// Recentred returns rows that are about one origin as rows about another. Either may be nil.
func (m Matrix) Recentred(from, to []float64) Matrix {
	if slices.Equal(from, to) {
		return m
	}
	floats := make([]float32, m.Rows()*m.Dim)
	for i, v := range m.Plus(from) {
		if to != nil {
			v -= to[i%m.Dim]
		}
		floats[i] = float32(v)
	}
	return Matrix{Dim: m.Dim, Floats: floats}
}

// Narrowed returns m as bytes if all its elements are whole numbers from 0 to 255, and m otherwise.
func (m Matrix) Narrowed() Matrix {
	if m.IsBytes() {
		return m
	}
	for _, f := range m.Floats {
		if float32(uint8(int32(f))) != f {
			return m
		}
	}
	bytes := make([]uint8, len(m.Floats))
	for i, f := range m.Floats {
		bytes[i] = uint8(f)
	}
	return Matrix{Dim: m.Dim, Bytes: bytes}
}

// Append returns m followed by the rows of more, widened if either holds floats.
func (m Matrix) Append(more Matrix) Matrix {
	if m.IsBytes() && more.IsBytes() {
		return Matrix{Dim: more.Dim, Bytes: append(m.Bytes, more.Bytes...)}
	}
	return Matrix{Dim: more.Dim, Floats: more.AppendFloats(m.Widened().Floats)}
}

// Blocks is a set of vectors kept in pieces, so that a large one is never copied to grow.
// All pieces have one dimension and one element type.
type Blocks []Matrix

// Rows is the number of vectors in all pieces.
func (b Blocks) Rows() int {
	rows := 0
	for _, m := range b {
		rows += m.Rows()
	}
	return rows
}

// Row returns vector i as a matrix of one row.
func (b Blocks) Row(i int) Matrix {
	for _, m := range b {
		if i < m.Rows() {
			return m.Slice(i, i+1)
		}
		i -= m.Rows()
	}
	panic("vec: row out of range")
}

// Joined copies one or more pieces into one matrix.
func (b Blocks) Joined() Matrix {
	all := Matrix{Dim: b[0].Dim}
	if size := b.Rows() * all.Dim; b[0].IsBytes() {
		all.Bytes = make([]uint8, 0, size)
	} else {
		all.Floats = make([]float32, 0, size)
	}
	for _, m := range b {
		all = all.Append(m)
	}
	return all
}
