package kmeans

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Each word has a twin close by, so the cheapest merges are known, though they are too many to be found by comparing all pairs.
func TestMergeDownFindsTwinsAmongManyCells(t *testing.T) {
	const twins, dim, gap = 1500, 24, 0.5
	rng := rand.New(rand.NewPCG(4, 1))
	first := clumpedRows(rng, twins, dim, 0).Floats
	second := slices.Clone(first)
	for i := 0; i < len(second); i += dim {
		second[i] += gap
	}
	cells := Cells{Count: slices.Repeat([]float64{1}, 2*twins), Mean: slices.Concat(first, second), Distortion: make([]float64, 2*twins)}

	merged := MergeDown(cells, twins)
	count, distortion := merged.Totals()
	if want := twins * gap * gap / 2; len(merged.Count) != twins || count != 2*twins || math.Abs(distortion/want-1) > 1e-3 {
		t.Errorf("%d cells hold %g vectors with error %g, want %g", len(merged.Count), count, distortion, want)
	}
}
