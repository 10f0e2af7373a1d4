package jpeg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/kernel/isa"
)

func several[T any](n int, draw func() T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = draw()
	}
	return all
}

// Whole buffers are compared, so that a write between or beyond the rows shows too.

func TestDownAgreesWithItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, level := range isa.Usable() {
		for count := 1; count <= side+1; count++ {
			n := 2 * side * count
			stride := n + count
			var table steps
			for v := range table {
				row := several(side, rng.Float32)
				copy(table[v][:], slices.Concat(row, row))
			}
			shares := make([]share, count)
			for i := range shares {
				shares[i] = share{[side]float32(several(side, rng.Float32)), 1 + i*stride}
			}
			src := several(side*stride, func() int16 { return int16(rng.IntN(200) - 100) })
			got := several(count*stride+1, rng.Float32)
			want, wantSrc := slices.Clone(got), slices.Clone(src)
			kernelsFor(level).down(got, shares, src, stride, n, &table)
			transformDownGo(want, shares, wantSrc, stride, n, &table)
			if !slices.Equal(src, wantSrc) || !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }) {
				t.Errorf("%v differs at %d shares", level, count)
			}
		}
	}
}

func TestAcrossAgreesWithItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, level := range isa.Usable() {
		for from := int64(groupPixels); from < 200; from += 7 {
			weights := axis{from, groupPixels, side}.group(0, groupPixels).weights
			const dstStride = groupPixels + 3
			srcStride := len(weights) + 5
			src := several(band*srcStride, func() float32 { return 300 * float32(rng.NormFloat64()) }) // some pixels are clamped
			got := several(band*dstStride, func() uint8 { return uint8(rng.Uint32()) })
			want := slices.Clone(got)
			kernelsFor(level).across(got, dstStride, src, srcStride, weights)
			transformAcrossGo(want, dstStride, src, srcStride, weights)
			if !slices.EqualFunc(got, want, func(a, b uint8) bool { return max(a, b)-min(a, b) <= 1 }) {
				t.Errorf("%v from %d samples: got %v, want %v", level, from, got, want)
			}
		}
	}
}
