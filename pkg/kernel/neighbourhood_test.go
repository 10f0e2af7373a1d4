package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/vec"
)

func TestNeighbourhoodVisitsAllWithinTheRadiusAndFewMore(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		const rows, first = 300, 7
		var n Neighbourhood
		for _, c := range []struct {
			centres, dim int
			mean, spread float64
		}{{3, 20, 0, 1}, {40, 20, 0, 1}, {40, 1, 5, 1}, {40, 131, 1e4, 1}, {40, 20, 0, 1e14}, {40, 20, 0, 1e-10}} {
			x, centres := gaussians(rng, rows, c.dim, c.mean, c.spread), gaussians(rng, c.centres, c.dim, c.mean, c.spread)
			distances := make([][]float64, c.centres)
			radii := make([]float32, c.centres)
			for j := range radii {
				for i := range rows {
					distances[j] = append(distances[j], wideDistance(x.Row(i), centres.Row(j)))
				}
				radii[j] = float32(slices.Sorted(slices.Values(distances[j]))[10])
			}
			visited := map[[2]int]bool{}
			n.Reset(centres, x)
			n.Visit(first, rows, radii, func(row, centre int) { visited[[2]int{row, centre}] = true })
			for j, radius := range radii {
				for i := first; i < rows; i++ {
					if distances[j][i] <= float64(radius) && !visited[[2]int{i, j}] {
						t.Fatalf("%+v: row %d was not visited for centre %d", c, i, j)
					}
				}
			}
			if len(visited) > rows*c.centres/4 {
				t.Errorf("%+v: %d pairs were visited", c, len(visited))
			}
		}
	})
}

func TestBytesAndFloatsConvertBothWays(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, length := range []int{1, 17, 1024, 2500} {
			bytes := randomBytes(rng, 1, length, 256)
			floats, back := fenced(t, make([]float32, length)), fenced(t, make([]uint8, length))
			Widen(floats, bytes.Bytes)
			if !slices.Equal(floats, bytes.Widened().Floats) || !ToBytes(back, floats) || !slices.Equal(back, bytes.Bytes) {
				t.Fatalf("%v became %v, and then %v", bytes.Bytes, floats, back)
			}
			centre := gaussians(rng, 1, length, 100, 50).Floats
			if got, want := new(ByteDistance).Squared(bytes.Bytes, centre), SquaredDistance(centre, floats); got != want {
				t.Errorf("%d bytes lie at %g, and their floats at %g", length, got, want)
			}
			for _, other := range []float32{-1, 256, 0.5, 1e-40, 254.99998, vec.MaxMagnitude} {
				floats[length-1] = other
				if ToBytes(back, floats) {
					t.Errorf("%g passed for a byte", other)
				}
			}
		}
	})
}
