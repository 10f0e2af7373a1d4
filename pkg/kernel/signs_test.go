package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestSignDotsMatchesASumOverBits(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for n := range 40 {
			var x [SignBits]uint8
			for i := range x {
				x[i] = []uint8{uint8(rng.Uint32()), 0, 255}[n%3]
			}
			signs := make([]uint8, n*SignBits/8)
			for i := range signs {
				signs[i] = []uint8{uint8(rng.Uint32()), 0, 255, uint8(rng.Uint32())}[i/16%4]
			}
			out := append(make([]int16, n), 7)
			SignDots(out[:n], signs, &x)
			for row, got := range out[:n] {
				want := 0
				for i, b := range x {
					want += min(max(int(b)-128, -63), 63) * (2*int(signs[16*row+i/8]>>(i%8)&1) - 1)
				}
				if int(got) != want || out[n] != 7 {
					t.Fatalf("row %d of %d: got %d, want %d; then %d", row, n, got, want, out[n])
				}
			}
		}
	})
}
