package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAddProduct(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, shape := range [][3]int{{1, 1, 1}, {7, 5, 64}, {13, 129, 65}, {6, 300, 200}} {
			rows, depth, dim := shape[0], shape[1], shape[2]
			a, b, before := gaussians(rng, rows, depth, 0, 1), gaussians(rng, depth, dim, 0, 1), gaussians(rng, rows, dim, 0, 1).Floats
			got, alone := fenced(t, before), slices.Clone(before[:dim])
			AddProduct(got, a, b)
			for i, sum := range got {
				want := float64(before[i])
				for d := range depth {
					want += float64(a.Floats[i/dim*depth+d]) * float64(b.Floats[d*dim+i%dim])
				}
				if math.Abs(float64(sum)-want) > 1e-4 {
					t.Fatalf("%v: element %d is %g, want %g", shape, i, sum, want)
				}
			}
			if AddProduct(alone, a.Slice(0, 1), b); !slices.Equal(alone, got[:dim]) {
				t.Errorf("%v: a row depends on the others", shape)
			}
		}
	})
}

func TestTransformColumnsIsAProductInPlace(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		a, b := gaussians(rng, 131, 131, 0, 1), gaussians(rng, 131, 150, 0, 1)
		want := make([]float32, len(b.Floats))
		AddProduct(want, a, b)
		b.Floats = fenced(t, b.Floats)
		TransformColumns(a, b, 70, 150)
		TransformColumns(a, b, 0, 70)
		if !slices.Equal(b.Floats, want) {
			t.Error("the products differ")
		}
	})
}
