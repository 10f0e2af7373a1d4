package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestShrinkMargins(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		const first = 1000
		for _, n := range []int{0, 5, PanelRows, 3*PanelRows + 9} {
			values := []float32{0, 1, 2, 3, 4, float32(math.Inf(1)), float32(math.NaN())}
			before, losses := fill(n, func() float32 { return values[rng.IntN(len(values))] }), []float32{0, 2, 2.5}
			margin, word := fenced(t, before), fill(n, func() int32 { return rng.Int32N(3) })
			got, want := ShrinkMargins(fenced(t, make([]int32, n)), margin, word, losses, first), []int32{}
			for i, j := range word {
				if left := before[i] - losses[j]; !(left > 0) {
					want = append(want, first+int32(i))
				} else if margin[i] > left || margin[i] < 0.999*left {
					t.Fatalf("%v less %v leaves %v", before[i], losses[j], margin[i])
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}
