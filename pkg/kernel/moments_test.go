package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/vec"
)

func TestAddMoments(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		const rows, cells = 5, 3
		for _, n := range append(appendRange(nil, 150), 2*maxByteDim+4) {
			dim := int(n) + 1
			moves := fill(dim%70, func() Move { return Move{Row: rng.Int32N(rows), Cell: rng.Int32N(cells), Sign: 2*rng.Int32N(2) - 1} })
			squares := fenced(t, make([]float64, len(moves)))

			x, origins, sums := gaussians(rng, rows, dim, 9, 1), gaussians(rng, cells, dim, 9, 1), fenced(t, make([]float64, cells*dim))
			AddMoments(squares, sums, origins.Floats, x, moves)
			checkMoments(t, squares, sums, origins, x, moves, 1e-12*float64(dim))

			x, whole := randomBytes(rng, rows, dim, 256), fenced(t, make([]int32, cells*dim))
			copy(x.Bytes, slices.Repeat([]uint8{255}, 3*dim))
			AddByteMoments(squares, whole, x, moves)
			clear(origins.Floats)
			checkMoments(t, squares, whole, origins, x, moves, 0)
		}
	})
}

func checkMoments[T int32 | float64](t *testing.T, squares []float64, sums []T, origins, x vec.Matrix, moves []Move, tolerance float64) {
	t.Helper()
	want := make([]float64, len(sums))
	for n, m := range moves {
		row, origin := rowOf(x, int(m.Row)), origins.Row(int(m.Cell))
		near(t, "a square", x.Dim, squares[n], wideDistance(row, origin), tolerance)
		for i, v := range row {
			want[int(m.Cell)*x.Dim+i] += float64(m.Sign) * (float64(v) - float64(origin[i]))
		}
	}
	for i, sum := range sums {
		near(t, "a sum", x.Dim, float64(sum), want[i], 0)
	}
}

func TestAddIntegers(t *testing.T) {
	atEachLength(t, func(t *testing.T, rng *rand.Rand, a, _ []float32) {
		x, sum := fill(len(a), func() int32 { return int32(rng.Uint32()) }), fenced(t, slices.Repeat([]float64{0.5}, len(a)))
		AddIntegers(sum, x)
		for i, v := range x {
			near(t, "a sum", len(a), sum[i], float64(v)+0.5, 0)
		}
	})
}

func TestFinishMoments(t *testing.T) {
	atEachLength(t, func(t *testing.T, rng *rand.Rand, x, origin []float32) {
		word, sum, mean := gaussians(rng, 1, len(x), 0, 1).Floats, make([]float64, len(x)), fenced(t, make([]float32, len(x)))
		for i, v := range x {
			sum[i] = 2 * (float64(v) - float64(origin[i]))
		}
		near(t, "FinishMoments", len(x), FinishMoments(mean, sum, origin, word, 2), 2*(wideDistance(x, word)-wideDistance(x, origin)), 1e-10)
		if !slices.Equal(mean, x) {
			t.Fatalf("the mean is %v, want %v", mean, x)
		}
	})
}

func TestMismatches(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for n := range 200 {
			draw := func() int32 { return rng.Int32N(3) - 1 }
			a, b, mask := fill(n, draw), fill(n, draw), fill(vec.CeilDiv(n, 64), rng.Uint64)
			Mismatches(mask, a, b)
			for i := range 64 * len(mask) {
				if got := mask[i/64]>>(i%64)&1 == 1; got != (i < n && a[i] != b[i]) {
					t.Fatalf("bit %d of %d is %v", i, n, got)
				}
			}
		}
	})
}
