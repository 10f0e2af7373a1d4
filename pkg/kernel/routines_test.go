package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A bound that is too cautious changes no word, only the speed, so the searches' tests would pass over it.
func TestBoundsAreAsTightAsTheTwins(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		const k = 2 * gapsPerMask
		draw := func(mean, spread float64) *line { return (*line)(gaussians(rng, 1, PanelRows, mean, spread).Floats) }
		scores, list := fill(k, func() line { return *draw(4000, 900) }), appendRange(nil, k)
		terms := fill(k, func() term { return term{rounding: rng.Float32()} })
		lowest, norms, floor, radius := draw(900, 99), draw(900, 99), draw(900, 99), draw(20, 2)
		gaps, drift := fill(k, func() uint16 { return uint16(rng.IntN(99)) }), fill(k, func() uint16 { return uint16(rng.IntN(50)) })
		type outcome struct {
			lines            [4]line
			measured, merged [k]uint16
			closed           [k / gapsPerMask]uint64
			sets             [k / wordsPerSet]setLine
			contested        uint64
		}
		run := func(r routines) (o outcome) {
			r.reach(&o.lines[0], &o.lines[1], &o.lines[2], lowest, norms, &slack{1.1, 0.01, 1, 9, 0.08, 1.09})
			r.measureMargins(&o.lines[3], scores, floor, radius, 0.9, 0.8)
			r.measureGaps(o.measured[:], scores, list, terms, floor, radius, tiny, 0.9, 10)
			o.contested = r.sift(o.sets[:], new([PanelRows]int32), scores[:k-5], (*line)(slices.Repeat([]float32{1900}, PanelRows)), 1)
			copy(o.merged[:], gaps)
			r.shrinkGaps(o.closed[:], o.merged[:], drift, 7)
			r.mergeGaps(o.merged[:], drift)
			return o
		}
		got, want := run(use), run(plain)
		for i := range len(got.lines) * PanelRows {
			exact := float64(want.lines[i/PanelRows][i%PanelRows])
			near(t, "a reach or margin", i, float64(got.lines[i/PanelRows][i%PanelRows]), exact, 1e-5*math.Abs(exact)+1e-3)
		}
		for j, gap := range got.measured {
			near(t, "a gap", j, float64(gap), float64(want.measured[j]), 1)
		}
		if got.lines, got.measured = want.lines, want.measured; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestNarrowRoundsTiesToEven(t *testing.T) {
	atEachLevel(t, func(t *testing.T, _ *rand.Rand) {
		x := slices.Repeat([]float32{100, 0.5, 1.5, 2.5, -0.5, -1.5, -2.5}, 5)
		want := slices.Repeat([]uint8{228, 128, 130, 130, 128, 126, 126}, 5)
		steps := fenced(t, make([]uint8, len(x)))
		if unit := Narrow(steps, x, make([]float32, len(x))); unit != 1 || !slices.Equal(steps, want) {
			t.Errorf("got %v in units of %v, want %v", steps, unit, want)
		}
	})
}
