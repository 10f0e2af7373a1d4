package kernel

import (
	"math/rand/v2"
	"testing"

	"gossipdex/pkg/vec"
)

func TestCoverPredictsWhatAWordGains(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		const rows, dim = 150, 21
		weight := fill(rows, rng.Float32)
		for _, x := range []vec.Matrix{randomBytes(rng, rows, dim, 256), gaussians(rng, rows, dim, 4e6, 70)} {
			c := NewCover(x, weight, rowOf(x, 0))
			c.Try(x.Slice(60, 67).Widened())
			gains := make([][MaxTrials]float32, c.Panels())
			c.Gains(0, gains)
			for p := range gains {
				c.Add(p, 6)
				var gain float64
				for lane, cost := range c.Costs(p) {
					var before, after float64
					if i := p*PanelRows + lane; i < rows {
						before = float64(weight[i]) * wideDistance(rowOf(x, i), rowOf(x, 0))
						after = min(before, float64(weight[i])*wideDistance(rowOf(x, i), rowOf(x, 66)))
					}
					near(t, "a cost", dim, cost, after, 1e-6*after)
					gain += before - after
				}
				near(t, "a gain", dim, float64(gains[p][6]), gain, 0.05*gain)
			}
		}
	})
}
