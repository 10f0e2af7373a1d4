package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/vec"
)

type problem struct {
	name     string
	x, words vec.Matrix
}

// problems are data and codebooks of one shape, most of them hard on an approximate search.
func problems(rng *rand.Rand, rows, k, dim int) []problem {
	bytes, small := randomBytes(rng, rows, dim, 256), randomBytes(rng, rows, dim, 3)
	normal := func(n int, mean, spread float64) vec.Matrix { return gaussians(rng, n, dim, mean, spread) }
	twins := func(words vec.Matrix, apart float64) vec.Matrix {
		for i := 2 * dim; i < len(words.Floats); i++ {
			words.Floats[i] = words.Floats[i%(2*dim)] + float32(apart*rng.NormFloat64())
		}
		return words
	}
	outlier := func(words vec.Matrix, at float32) vec.Matrix {
		copy(words.Floats[rng.IntN(k)*dim:], slices.Repeat([]float32{at}, dim))
		return words
	}
	extremes := func(n int) vec.Matrix {
		return vec.Matrix{Dim: dim, Bytes: fill(n*dim, func() uint8 { return uint8(255 * min(1, rng.IntN(8))) })}
	}
	clumps := func(n int) vec.Matrix {
		m := normal(n, 0, 1)
		for i := range m.Floats {
			m.Floats[i] += float32(i / dim % 3 * 1e6)
		}
		return m
	}
	return []problem{
		{"bytes", bytes, normal(k, 128, 50)},
		{"bytes at both ends", extremes(rows), extremes(k).Widened()},
		{"bytes, words out of range", bytes, normal(k, -100, 500)},
		{"bytes, huge words", bytes, normal(k, 0, 1e14)},
		{"bytes, near twins", bytes, twins(normal(k, 128, 50), 0.01)},
		{"bytes, twins", bytes, twins(normal(k, 128, 50), 0)},
		{"bytes, an outlier", bytes, outlier(normal(k, 128, 50), 1e9)},
		{"small bytes", small, normal(k, 1, 0.5)},
		{"small bytes, ties", small, randomBytes(rng, k, dim, 3).Widened()},
		{"zeros, tiny words", randomBytes(rng, rows, dim, 1), normal(k, 0, 1e-25)},
		{"floats", normal(rows, 0, 1), normal(k, 0, 1)},
		{"floats, ties", small.Widened(), randomBytes(rng, k, dim, 3).Widened()},
		{"floats, near twins", normal(rows, 0, 1), twins(normal(k, 0, 1), 1e-5)},
		{"floats, an outlier", normal(rows, 0, 1), outlier(normal(k, 0, 1), 1e15)},
		{"far from the origin", normal(rows, 4e6, 2), normal(k, 4e6, 2)},
		{"clumps far apart", clumps(rows), clumps(k)},
		{"huge", normal(rows, 0, 2e14), normal(k, 0, 2e14)},
		{"tiny", normal(rows, 0, 1e-15), normal(k, 0, 1e-15)},
		{"squares underflow", normal(rows, 0, 1e-30), normal(k, 0, 1e-30)},
	}
}

// checkNearest compares the search with a scan in float64.
func checkNearest(t *testing.T, p problem) {
	t.Helper()
	rows, k, dim := p.x.Rows(), p.words.Rows(), p.x.Dim
	word, distance := fenced(t, make([]int32, rows)), fenced(t, make([]float32, rows))
	q := NewQuantizer(p.words)
	q.Nearest(p.x, word, distance)
	margin, again := fenced(t, make([]float32, rows)), fenced(t, make([]int32, rows))
	if q.Scan(scattered(p.x), again, nil, margin); !slices.Equal(again, word) {
		t.Fatalf("%s: margins or scattering change the words", p.name)
	}
	rounding := float64(dim/32+8) * epsilon
	for i := range rows {
		x, exact := rowOf(p.x, i), make([]float64, k)
		for j := range exact {
			exact[j] = wideDistance(x, rowOf(p.words, j))
		}
		got, least := exact[word[i]], slices.Min(exact)
		if got > least*(1+rounding) || slices.Index(exact, got) != int(word[i]) {
			t.Fatalf("%s, K %d, dim %d: row %d has word %d at %v, want %d at %v", p.name, k, dim, i, word[i], got, slices.Index(exact, least), least)
		}
		near(t, p.name, dim, float64(distance[i]), got, got*rounding+1e-40)
		for j, other := range exact {
			if gap := math.Sqrt(other) - math.Sqrt(got); j != int(word[i]) && !(float64(margin[i]) <= max(gap, 0)) {
				t.Fatalf("%s: row %d has margin %v, but word %d is only %v farther", p.name, i, margin[i], j, gap)
			}
		}
		if i%16 == 0 {
			var alone [1]int32
			if q.Nearest(p.x.Slice(i, i+1), alone[:], nil); alone[0] != word[i] {
				t.Fatalf("%s: row %d has word %d, but %d on its own", p.name, i, word[i], alone[0])
			}
		}
	}
}

func TestNearestIsExact(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, shape := range [][3]int{
			{1, 1, 1}, {70, 2, 1}, {200, 300, 2}, {65, 7, 3}, {128, 6, 15}, {129, 64, 16},
			{63, 13, 17}, {130, 64, 68}, {140, 50, 128}, {66, 5, 771}, {65, 2*slabWords + 1, 4},
		} {
			for _, p := range problems(rng, shape[0], shape[1], shape[2]) {
				checkNearest(t, p)
			}
		}
	})
}

func TestNearestInHighDimensions(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, dim := range []int{maxByteDim, 70001} {
			x := randomBytes(rng, 3, dim, 256)
			checkNearest(t, problem{"bytes", x, gaussians(rng, 4, dim, 128, 50)})
			// The largest products: 255 against a centre of 0.
			x.Bytes = slices.Repeat([]uint8{255}, dim)
			words := vec.Matrix{Dim: dim, Floats: append(make([]float32, 5*dim), rowOf(x, 0)...)}
			checkNearest(t, problem{"extreme bytes", x, words})
		}
	})
}

// Rounding to int8 misleads most where a vector lies along a word's rounding error, which random
// vectors never do. So this tries every vector of a plane.
func TestNearestOverAllBytePairs(t *testing.T) {
	x := vec.Matrix{Dim: 2}
	for i := range math.MaxUint16 + 1 {
		x.Bytes = append(x.Bytes, uint8(i), uint8(i>>8))
	}
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		words := gaussians(rng, 12, 2, 128, 90)
		checkNearest(t, problem{"the plane", x, words})
		words.Floats[0] = 1e7
		checkNearest(t, problem{"the plane, an outlier", x, words})
	})
}

func TestResetForgetsTheOldWords(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		var reused Quantizer
		for _, dim := range []int{40, 5, 33} {
			for _, p := range problems(rng, 20, dim/2, dim) {
				got, want := make([]int32, 20), make([]int32, 20)
				reused.Reset(p.words)
				reused.Nearest(p.x, got, nil)
				if NewQuantizer(p.words).Nearest(p.x, want, nil); !slices.Equal(got, want) {
					t.Fatalf("%s: got %v, want %v", p.name, got, want)
				}
			}
		}
	})
}
