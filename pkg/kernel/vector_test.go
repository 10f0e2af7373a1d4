package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/vec"
)

func near(t *testing.T, what string, n int, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s at length %d is %v, want %v", what, n, got, want)
	}
}

// atEachLength runs test on two vectors of every length that takes another way through a loop.
func atEachLength(t *testing.T, test func(t *testing.T, rng *rand.Rand, a, b []float32)) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for n := range 150 {
			test(t, rng, fenced(t, gaussians(rng, 1, n, 0, 1).Floats), fenced(t, gaussians(rng, 1, n, 0, 1).Floats))
		}
	})
}

func TestSums(t *testing.T) {
	atEachLength(t, func(t *testing.T, _ *rand.Rand, a, b []float32) {
		var dot, distance float64
		for i := range a {
			dot += float64(a[i]) * float64(b[i])
			distance += math.Pow(float64(a[i])-float64(b[i]), 2)
		}
		near(t, "Dot", len(a), float64(Dot(a, b)), dot, 1e-5)
		near(t, "SquaredDistance", len(a), float64(SquaredDistance(a, b)), distance, 1e-6*distance)
	})
}

func TestElementwise(t *testing.T) {
	atEachLength(t, func(t *testing.T, _ *rand.Rand, a, b []float32) {
		blended, scaled, roots := fenced(t, a), fenced(t, a), fenced(t, a)
		Blend(blended, b, 0.25)
		Scale(scaled, -3)
		SignedSqrt(roots)
		for i, v := range a {
			near(t, "Blend", len(a), float64(blended[i]), 0.75*float64(v)+0.25*float64(b[i]), 1e-6)
			near(t, "Scale", len(a), float64(scaled[i]), float64(-3*v), 0)
			near(t, "SignedSqrt", len(a), float64(roots[i])*math.Abs(float64(roots[i])), float64(v), 1e-6)
		}
	})
}

func TestAddResiduals(t *testing.T) {
	atEachLength(t, func(t *testing.T, rng *rand.Rand, a, b []float32) {
		dim, word := len(a), []int32{1, 0, 1}
		words := vec.Matrix{Dim: dim, Floats: slices.Concat(a, b)}
		for _, x := range []vec.Matrix{randomBytes(rng, 3, dim, 256), gaussians(rng, 3, dim, 0, 9)} {
			got, want := fenced(t, make([]float32, 2*dim)), make([]float32, 2*dim)
			AddResiduals(got, x, words, word)
			for i, v := range x.Widened().Floats {
				at := int(word[i/dim])*dim + i%dim
				want[at] += v - words.Floats[at]
			}
			if !slices.Equal(got, want) {
				t.Fatalf("at dimension %d got %v, want %v", dim, got, want)
			}
		}
	})
}

func TestDots(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, shape := range [][3]int{{1, 1, 1}, {7, 65, 3}, {13, 130, 128}, {5, 70, 301}, {dotsQueries + 3, 66, 5}, {2, 3, 32768}, {0, 4, 2}} {
			count, rows, dim := shape[0], shape[1], shape[2]
			queries, base := gaussians(rng, count, dim, 0, 1), gaussians(rng, rows, dim, 0, 1)
			out := fenced(t, make([]float32, count*rows))
			Dots(queries, base, out)
			for i, got := range out {
				q, b := queries.Slice(i/rows, i/rows+1), base.Slice(i%rows, i%rows+1)
				near(t, "a product", dim, float64(got), float64(dotPlain(q.Floats, b.Floats)), 1e-5*math.Sqrt(float64(dim)))
				if i%11 == 0 {
					var alone [1]float32
					Dots(q, b, alone[:])
					near(t, "a product on its own", dim, float64(alone[0]), float64(got), 0)
				}
			}
		}
	})
}

func TestUnfitSizesPanic(t *testing.T) {
	one, two := vec.Matrix{Dim: 1, Floats: make([]float32, 2)}, vec.Matrix{Dim: 2, Floats: make([]float32, 2)}
	for name, call := range map[string]func(){
		"Blend":          func() { Blend(make([]float32, 2), make([]float32, 1), 1) },
		"Dots":           func() { Dots(one, one, make([]float32, 3)) },
		"AddResiduals":   func() { AddResiduals(make([]float32, 2), two, two, []int32{1}) },
		"AddMoments":     func() { AddMoments(make([]float64, 1), make([]float64, 2), two.Floats, two, []Move{{Cell: 1}}) },
		"Nearest":        func() { NewQuantizer(one).Nearest(two, make([]int32, 1), nil) },
		"empty codebook": func() { NewQuantizer(vec.Matrix{Dim: 1}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}
