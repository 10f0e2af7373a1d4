package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestInterleave(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, shape := range [][3]int{{40, 7, 0}, {31, 8, 0}, {32, 8, 32}, {300, 9, 288}, {700, 68, 672}} {
			rows, dim := shape[0], shape[1]
			columns := fill(dim, func() []uint8 { return randomBytes(rng, 1, rows, 256).Bytes })
			out := fenced(t, make([]uint8, shape[2]*dim))
			if done := Interleave(out, columns); done != shape[2] {
				t.Fatalf("%d of %d rows of %d were written", done, rows, dim)
			}
			for i, got := range out {
				near(t, "a byte", dim, float64(got), float64(columns[i%dim][i/dim]), 0)
			}
		}
	})
}
