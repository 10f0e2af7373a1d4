package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"gossipdex/pkg/vec"
)

func dense(m vec.Matrix) *mat.Dense { return mat.NewDense(m.Rows(), m.Dim, m.Plus(nil)) }

func roundedOf(x vec.Matrix) *Rounded {
	return NewRounded(x.Rows(), x.Dim, func(i int, row []float32) { copy(row, x.Row(i)) })
}

func TestTurnEqualsItsTwin(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		in := &vec.Reinterpret[square](randomBytes(rng, PanelRows, PanelRows, 256).Bytes)[0]
		got, want := &vec.Reinterpret[square](fenced(t, make([]uint8, PanelRows*PanelRows)))[0], new(square)
		use.turn(got, in)
		turnPlain(want, in)
		if *got != *want {
			t.Error("the squares differ")
		}
	})
}

func TestRoundedProductsHaveTwoDigits(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, shape := range [][3]int{{1, 1, 1}, {63, 65, 7}, {600, 530, 3}, {slabRows + 70, 20, 6}} {
			x, q := gaussians(rng, shape[0], shape[1], 0, 1e4), gaussians(rng, shape[2], shape[1], 0, 1e-3)
			if x.Rows() > 1 {
				clear(x.Row(1))
			}
			var want mat.Dense
			want.Product(dense(q), dense(x).T(), dense(x))
			got := vec.Matrix{Dim: q.Dim, Floats: fenced(t, make([]float32, len(q.Floats)))}
			rounded := roundedOf(x)
			rounded.AddScatterProduct(got.Floats, q, 0.25)
			rounded.AddScatterProduct(got.Floats, q, 0.75)
			if miss := floats.Distance(got.Plus(nil), want.RawMatrix().Data, 2) / mat.Norm(&want, 2); !(miss < 0.03) {
				t.Errorf("%v: off by a share of %g", shape, miss)
			}
		}
	})
}

func TestRoundedNoiseFollowsTheStepsAndTheirSpread(t *testing.T) {
	x := vec.Matrix{Dim: 2, Floats: slices.Repeat([]float32{254, 3}, chunkSize)}
	if got := roundedOf(x).Noise(); math.Abs(got-4.0/12) > 1e-6 {
		t.Errorf("steps of 2 have noise %g", got)
	}
	Scale(x.Row(5), 10)
	if got := roundedOf(x).Noise(); got < 400.0/12 {
		t.Errorf("beside a step of 20, the noise is %g", got)
	}
}

func TestScatter(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, shape := range [][2]int{{1, 1}, {70, 3}, {64, 64}, {130, 131}} {
			x := gaussians(rng, shape[0], shape[1], 0, 1)
			var want mat.Dense
			want.Mul(dense(x).T(), dense(x))
			s, got := NewScatter(x.Dim), fenced(t, make([]float64, x.Dim*x.Dim))
			for _, part := range []vec.Matrix{x.Slice(0, x.Rows()/5), x.Slice(x.Rows()/5, x.Rows())} {
				s.Add(part)
				s.MoveTo(got)
			}
			for i := range x.Dim {
				if !floats.EqualApprox(got[i*x.Dim:][:i+1], want.RawRowView(i)[:i+1], 1e-4) {
					t.Fatalf("%v: row %d is wrong", shape, i)
				}
			}
		}
	})
}
