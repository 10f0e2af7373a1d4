package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"gossipdex/pkg/vec"
)

// Each radius is exactly the distance to some row, which is the hardest case.
func TestBallsMissNothingAndAddLittle(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, dim := range []int{1, 5, 128} {
			for _, draw := range []func(rows int) vec.Matrix{
				func(rows int) vec.Matrix { return randomBytes(rng, rows, dim, 256) },
				func(rows int) vec.Matrix { return gaussians(rng, rows, dim, 0, 1e-3) },
				func(rows int) vec.Matrix { return gaussians(rng, rows, dim, 4e6, 100) },
			} {
				x, centres := draw(150), draw(101).Widened()
				distance := func(row, centre int) float32 { return SquaredDistance(rowOf(x, row), rowOf(centres, centre)) }
				radii := []float32{float32(math.Inf(1))}
				for centre := 1; centre < centres.Rows(); centre++ {
					radii = append(radii, distance(centre, centre))
				}
				visited, extra := map[[2]int]int{}, 0
				NewBalls(centres).Visit(x, radii, func(row, centre int) { visited[[2]int{row, centre}]++ })
				for row := range x.Rows() {
					for centre, radius := range radii {
						times := visited[[2]int{row, centre}]
						if isInside := distance(row, centre) <= radius; times > 1 || isInside && times == 0 {
							t.Fatalf("dimension %d: row %d was visited %d times for centre %d", dim, row, times, centre)
						} else if !isInside {
							extra += times
						}
					}
				}
				if extra > len(visited)/4 {
					t.Errorf("dimension %d: %d of %d pairs lie outside", dim, extra, len(visited))
				}
			}
		}
	})
}
