package kernel

import (
	"math/rand/v2"
	"testing"

	"gossipdex/pkg/kernel/isa"
	"gossipdex/pkg/vec"
)

// atEachLevel runs test with each usable set of routines, and the same random numbers.
func atEachLevel(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	defer func(before routines) { use = before }(use)
	for _, level := range isa.Usable() {
		use = routinesFor(level)
		t.Run(level.String(), func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

func fill[T any](n int, draw func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

func gaussians(rng *rand.Rand, rows, dim int, mean, spread float64) vec.Matrix {
	return vec.Matrix{Dim: dim, Floats: fill(rows*dim, func() float32 { return float32(mean + spread*rng.NormFloat64()) })}
}

func randomBytes(rng *rand.Rand, rows, dim, below int) vec.Matrix {
	return vec.Matrix{Dim: dim, Bytes: fill(rows*dim, func() uint8 { return uint8(rng.IntN(below)) })}
}

// fenced copies values to an odd address between sentinels, which it checks when the test ends.
func fenced[T uint8 | int32 | float32 | float64](t *testing.T, values []T) []T {
	const sentinel, after = 77, 64
	before := 1 + len(values)%7
	room := fill(before+len(values)+after, func() T { return sentinel })
	t.Cleanup(func() {
		for i, v := range room {
			if (i < before || i >= before+len(values)) && v != sentinel {
				t.Errorf("a write at %d of a slice of %d", i-before, len(values))
			}
		}
	})
	inner := room[before : before+len(values) : before+len(values)]
	copy(inner, values)
	return inner
}

func rowOf(m vec.Matrix, i int) []float32 { return m.Slice(i, i+1).Widened().Floats }

// scattered selects the rows of x from copies that lie backwards in blocks of three.
func scattered(x vec.Matrix) Selection {
	blocks, picked := make(vec.Blocks, vec.CeilDiv(x.Rows(), 3)), make([]int32, x.Rows())
	for i := range picked {
		last := x.Rows() - 1 - i
		blocks[i/3], picked[last] = blocks[i/3].Append(x.Slice(last, last+1)), int32(i)
	}
	return NewIndex(blocks).Pick(picked)
}
