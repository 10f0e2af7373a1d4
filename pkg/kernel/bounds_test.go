package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/vec"
)

// follow moves the words in steps of all sizes, compares the bounded search with the full one,
// and returns the least number of pairs that a step scored.
func follow(t *testing.T, rng *rand.Rand, p problem) (fewest int) {
	rows, k, dim := p.x.Rows(), p.words.Rows(), p.x.Dim
	scale := math.Sqrt(wideDistance(rowOf(p.x, 0), rowOf(p.words, 0)))
	b, before := NewBounds(rows, 2*PanelRows, k), p.words
	fewest = math.MaxInt
	for step, stride := range []float64{0, 0, 1e-3, 0.01, 0.01, 0.03, 0.03, 0.03, 0.1, 0.1, 1e-4, 0.5} {
		words := vec.Matrix{Dim: dim, Floats: slices.Clone(before.Floats)}
		for i := range words.Floats {
			moved := float64(words.Floats[i]) + stride*scale*rng.NormFloat64()/math.Sqrt(float64(dim))
			words.Floats[i] = float32(min(max(moved, -1e15), 1e15))
		}
		if step%4 == 3 {
			copy(words.Floats[rng.IntN(k)*dim:], rowOf(p.x, rng.IntN(rows)))
		}
		q, got, want := NewQuantizer(words), fenced(t, make([]int32, rows)), make([]int32, rows)
		fewest = min(fewest, q.NearestBounded(scattered(p.x), got, b, NewMotion(before, words, scale)))
		if q.Nearest(p.x, want, nil); !slices.Equal(got, want) {
			t.Fatalf("%s, K %d, dim %d, step %d: got %v, want %v", p.name, k, dim, step, got, want)
		}
		before = words
	}
	return fewest
}

func TestBoundsChangeNoWord(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, shape := range [][3]int{{1, 40, 1}, {3, 100, 2}, {5, 33, 21}, {150, 64, 3}, {64, 1, 4}} {
			for _, p := range problems(rng, shape[0], shape[1], shape[2]) {
				follow(t, rng, p)
			}
		}
	})
}

func TestBoundsSkipFarWords(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		const rows, k = 150, 200
		x := randomBytes(rng, rows, 4, 30)
		for _, x := range []vec.Matrix{x, x.Widened()} {
			if scored := follow(t, rng, problem{"a clump", x, gaussians(rng, k, 4, 100, 60)}); scored > rows*k/10 {
				t.Errorf("scored %d pairs of %d", scored, rows*k)
			}
		}
	})
}
