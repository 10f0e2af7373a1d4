package signature

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
)

// testCells has the words (0, 0), (10, 10) and (90, 90).
func testCells() kmeans.Cells { return kmeans.EmptyCells(rows(2, 0, 0, 10, 10, 90, 90)) }

// testBag has the residuals (1, 0) and (3, 0) in the first cell, and (-1, 9) in the second.
var testBag = vec.Matrix{Dim: 2, Bytes: []uint8{1, 0, 9, 19, 3, 0}}

// expectDirection checks the signatures of an empty bag and of testBag.
func expectDirection(t *testing.T, c *Codebook, encoder Encoder, direction []float64) {
	t.Helper()
	got := Encode([]vec.Matrix{{}, testBag}, c, encoder)
	want := append(make([]float64, len(direction)), direction...)
	floats.Scale(1/floats.Norm(want, 2), want)
	if !slices.EqualFunc(got.Floats, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-6 }) {
		t.Errorf("%T%+v: got %v, want %v", encoder, encoder, got.Floats, want)
	}
}

func TestSignaturesWorkedByHand(t *testing.T) {
	for encoder, direction := range map[Encoder][]float64{
		BoW{Power: 1}:                       {2, 1, 0},
		BoW{Power: 0.5}:                     {math.Sqrt2, 1, 0},
		BoW{Power: 0}:                       {1, 1, 0},
		VLAD{Power: 1, UnitResiduals: true}: {2, 0, -1 / math.Sqrt(82), 9 / math.Sqrt(82), 0, 0},
		// Each cell has Σ r, and then the triangle of Σ (r rᵀ − I/2).
		VLAT{Power: 1}: {
			2, 0, 1, 0, -1, -1 / math.Sqrt(82), 9 / math.Sqrt(82), 1./82 - 0.5, -9 * math.Sqrt2 / 82, 81./82 - 0.5, 0, 0, 0, 0, 0,
		},
		VLAD{Power: 1}:                   {4, 0, -1, 9, 0, 0},
		VLAD{Power: 0.5}:                 {2, 0, -1, 3, 0, 0},
		VLAD{Power: 0.5, CellNorm: true}: {math.Sqrt(10), 0, -1, 3, 0, 0},
	} {
		expectDirection(t, NewCodebook(testCells(), Statistics{}), encoder, direction)
	}
}
