// Package linalg is the dense linear algebra that signatures and their models share. Matrices hold
// float32, a vector to a row.
package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Zeros makes a matrix.
func Zeros(rows, dim int) vec.Matrix { return vec.Matrix{Dim: dim, Floats: make([]float32, rows*dim)} }

// AddScaled adds s·x to dst.
func AddScaled(dst, x []float32, s float32) { gonum.Implementation{}.Saxpy(len(dst), s, x, 1, dst, 1) }

// Length is |x|.
func Length(x []float32) float64 {
	square := float64(kernel.Dot(x, x))
	if !(square > 1e-30 && square < 1e30) { // float32 may have lost it
		square = 0
		for _, v := range x {
			square += float64(v) * float64(v)
		}
	}
	return math.Sqrt(square)
}

// Normalise gives x the length 1, unless it is zero, and returns the length that it had.
func Normalise(x []float32) float64 {
	length := Length(x)
	if length > 0 {
		kernel.Scale(x, float32(min(1/length, math.MaxFloat32)))
	}
	return length
}

// UnitRows returns a copy of m, of either element type, with each row normalised.
func UnitRows(m vec.Matrix) vec.Matrix {
	unit := vec.Matrix{Dim: m.Dim, Floats: m.AppendFloats(make([]float32, 0, m.Rows()*m.Dim))}
	for i := range unit.Rows() {
		Normalise(unit.Row(i))
	}
	return unit
}

// IsZero reports whether all of x is zero.
func IsZero(x []float32) bool { return !slices.ContainsFunc(x, func(v float32) bool { return v != 0 }) }

// Dots is a·bᵀ: the inner product of each row of a with each row of b.
func Dots(a, b vec.Matrix) vec.Matrix {
	out := Zeros(a.Rows(), b.Rows())
	kernel.Dots(a, b, out.Floats)
	return out
}

// Product is a·b.
func Product(a, b vec.Matrix) vec.Matrix {
	out := Zeros(a.Rows(), b.Dim)
	kernel.AddProduct(out.Floats, a, b)
	return out
}

// Transposed is mᵀ.
func Transposed(m vec.Matrix) vec.Matrix {
	const tile = 16 // rows whose elements fill a cache line of the output
	rows := m.Rows()
	out := Zeros(m.Dim, rows)
	for lo := 0; lo < rows; lo += tile {
		for i := lo; i < min(lo+tile, rows); i++ {
			for j, v := range m.Row(i) {
				out.Floats[j*rows+i] = v
			}
		}
	}
	return out
}

// Centred returns a copy of x, in floats, less centre.
func Centred(x vec.Matrix, centre []float32) vec.Matrix {
	out := Zeros(x.Rows(), x.Dim)
	only := []int32{0}
	for i := range x.Rows() {
		kernel.AddResiduals(out.Row(i), x.Slice(i, i+1), vec.Matrix{Dim: x.Dim, Floats: centre}, only)
	}
	return out
}
