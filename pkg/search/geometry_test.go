package search

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestInliersAreThePairsOfOneTransform(t *testing.T) {
	for seed := range uint64(50) {
		r := rand.New(rand.NewPCG(seed, 0))
		anywhere := func() Place {
			return Place{4000 * r.Float32(), 3000 * r.Float32(), 1 + r.Float32(), 2 * math.Pi * r.Float32()}
		}
		zoom, turn := 0.3+3*r.Float64(), 2*math.Pi*r.Float64()
		var pairs, want []Pair
		for i := range 100 {
			p := Pair{anywhere(), anywhere(), 1}
			if i%5 == 4 {
				to := cmplx.Rect(zoom, turn)*complex128(complex(p.From.X, p.From.Y)) + complex(70, -20)
				angle := math.Mod(float64(p.From.Angle)+turn, 2*math.Pi)
				p.To = Place{float32(real(to)), float32(imag(to)), p.From.Scale * float32(zoom), float32(angle)}
				want = append(want, p)
			}
			pairs = append(pairs, p)
		}
		pairs = append(pairs, want...) // a spot counts once
		got, weight := Inliers(pairs, Tolerance{Pixels: 3, Growth: 0.02, Zoom: 1.2, Turn: 0.2, Trials: 10})
		if !slices.Equal(got, want) || math.Abs(float64(weight)-20) > 0.01 {
			t.Fatalf("seed %d: %d inliers of weight %v, want the %d that were planted", seed, len(got), weight, len(want))
		}
	}
}
