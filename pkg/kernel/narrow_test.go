package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/kernel/isa"
)

func TestNarrowIsCloseAndTheSameOnEveryProcessor(t *testing.T) {
	defer func(before routines) { use = before }(use)
	rng := rand.New(rand.NewPCG(1, 1))
	for n := range 70 {
		x, known := make([]float32, n), make([]float32, n)
		size, largest := math.Pow(10, float64(rng.IntN(30)-15)), 0.0
		for i := range x {
			known[i] = float32(size * rng.NormFloat64())
			x[i] = known[i] + float32(size*rng.NormFloat64())
			largest = max(largest, math.Abs(float64(x[i]-known[i])))
		}
		var first []float32
		for _, level := range isa.Usable() {
			use = routinesFor(level)
			steps, restored := append(make([]uint8, n), 7), append(make([]float32, n), 7)
			Restore(restored[:n], known, steps[:n], Narrow(steps[:n], x, known))
			if level == isa.Generic {
				first = restored
			}
			if steps[n] != 7 || restored[n] != 7 || !slices.Equal(restored, first) {
				t.Fatalf("%s, length %d: got %v, want %v", level, n, restored, first)
			}
		}
		for i, v := range x {
			if math.Abs(float64(first[i]-v)) > largest/126 {
				t.Fatalf("length %d: %g came back as %g", n, v, first[i])
			}
		}
	}
}
