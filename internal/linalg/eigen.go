package linalg

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"gossipdex/pkg/vec"
)

// Eigen returns the eigenvalues of the symmetric part of a finite square matrix, greatest first and
// none below zero, and a unit eigenvector of each as a row.
func Eigen(m vec.Matrix) (values []float32, vectors vec.Matrix) {
	n := m.Dim
	symmetric := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			symmetric.SetSym(i, j, (float64(m.Floats[i*n+j])+float64(m.Floats[j*n+i]))/2)
		}
	}
	var eigen mat.EigenSym
	var columns mat.Dense
	if !eigen.Factorize(symmetric, true) {
		panic("linalg: the eigenproblem of a matrix that is not finite")
	}
	eigen.VectorsTo(&columns)
	values, vectors = make([]float32, n), Zeros(n, n)
	for column, value := range eigen.Values(nil) {
		i := n - 1 - column
		values[i] = float32(min(max(0, value), math.MaxFloat32))
		for j := range n {
			vectors.Floats[i*n+j] = float32(columns.At(j, column))
		}
	}
	return values, vectors
}
