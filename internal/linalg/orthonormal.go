package linalg

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// safeLength is the least share of its length that a row may keep. One that loses more is mostly
// rounding error, and needs another pass.
const safeLength = 0.5

// Orthonormalise makes each row in turn a unit vector at right angles to those before it. A row that
// lies in their span becomes zero.
func Orthonormalise(m vec.Matrix) {
	for i := range m.Rows() {
		Normalise(m.Row(i))
	}
	// Past this, the rounding of the inner products would hide what is left of a row.
	const passes, greatestGrowth = 3, 100
	for range passes {
		inverse, growth := inverseFactor(ParallelDots(m, m))
		if !(growth <= greatestGrowth) {
			break
		}
		Transform(inverse, m)
		if growth <= 1/safeLength {
			return
		}
	}
	gramSchmidt(m)
}

// inverseFactor returns L⁻¹, where L Lᵀ is the matrix of some unit vectors' inner products, and the length of
// its longest row. That is how much it magnifies their errors, and is infinite if they are not independent.
func inverseFactor(products vec.Matrix) (inverse vec.Matrix, growth float64) {
	n, lapack := products.Dim, gonum.Implementation{}
	factor := products.Plus(nil)
	if n == 0 || !lapack.Dpotrf(blas.Lower, n, factor, n) || !lapack.Dtrtri(blas.Lower, blas.NonUnit, n, factor, n) {
		return vec.Matrix{}, math.Inf(1)
	}
	inverse = Zeros(n, n)
	for i := range n {
		for j := range i + 1 {
			inverse.Row(i)[j] = float32(factor[i*n+j])
		}
		growth = max(growth, Length(inverse.Row(i)))
	}
	return inverse, growth
}

// gramSchmidt is Orthonormalise a row at a time, which is slower and takes any unit or zero rows.
func gramSchmidt(m vec.Matrix) {
	const passes = 3
	for i := range m.Rows() {
		row, length := m.Row(i), 0.0
		for pass := 0; pass < passes && length < safeLength; pass++ {
			for j := range i {
				AddScaled(row, m.Row(j), -kernel.Dot(row, m.Row(j)))
			}
			length = Normalise(row)
		}
		if length < safeLength {
			clear(row)
		}
	}
}
