package table

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

// The quick answer for short decimals must be the one that writing them gives.
func TestIsShortestFloat(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	digits := func(most int) (text string) {
		for range 1 + rng.IntN(most) {
			text += string("0001599"[rng.IntN(7)])
		}
		return text
	}
	for range 100_000 {
		cell := "-"[:rng.IntN(2)] + digits(1+rng.IntN(16)) + "." + digits(16)
		value, _ := strconv.ParseFloat(cell, 64)
		if written := string(appendFloat(nil, value, 64)); IsShortestFloat(cell) != (written == cell) {
			t.Fatalf("%s is written %s", cell, written)
		}
	}
}
