package signature

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/vec"
)

func rows(dim int, values ...float32) vec.Matrix { return vec.Matrix{Dim: dim, Floats: values} }

func TestLearntStatisticsAreUsed(t *testing.T) {
	idf := Statistics{IDF: rows(1, 1, 4, 9)}
	// The first cell keeps the axis (0.6, 0.8), and the others (0, 1).
	axes := Statistics{Axes: rows(2, 0.6, 0.8, 0, 1, 0, 1), AxisVariances: rows(1, 0.25, 0.5, 0.5)}
	for _, c := range []struct {
		Encoder
		learnt    Statistics
		direction []float64
	}{
		{BoW{Power: 1}, idf, []float64{2, 4, 0}},
		{BoW{Power: 1}, axes, []float64{2, 1, 0}},
		{VLAD{Power: 1}, axes, []float64{2.4, 9, 0}},
		{VLAT{Power: 1}, axes, []float64{1.2, 2 * (0.36 - 0.25), 9 / math.Sqrt(82), 81./82 - 0.5, 0, 0}},
	} {
		expectDirection(t, NewCodebook(testCells(), c.learnt), c.Encoder, c.direction)
	}
}

func TestSoftVotesFallWithDistance(t *testing.T) {
	cells := testCells()
	cells.Count[0], cells.Distortion[0] = 1, 200/softWidth
	var want [3]float64
	for _, squares := range [][2]float64{{1, 181}, {442, 82}, {9, 149}} {
		first := 1 / (1 + math.Exp((squares[0]-squares[1])/200))
		want[0], want[1] = want[0]+first, want[1]+1-first
	}
	expectDirection(t, NewCodebook(cells, Statistics{}), BoW{Power: 1, Soft: 2}, want[:])
}

func TestFisherFollowsItsEquations(t *testing.T) {
	s := Statistics{Prior: rows(1, 0.5, 0.3, 0.2), Mean: rows(2, 0, 1, 8, 9, 4, 4), Variances: rows(2, 40, 90, 50, 70, 30, 60)}
	want := make([]float64, 12)
	for _, x := range [][]float64{{1, 0}, {9, 19}, {3, 0}} {
		var densities [3]float64
		var z [3][2]float64
		for k := range densities {
			densities[k] = float64(s.Prior.Floats[k])
			for i := range x {
				normal := distuv.Normal{Mu: float64(s.Mean.Floats[2*k+i]), Sigma: math.Sqrt(float64(s.Variances.Floats[2*k+i]))}
				densities[k], z[k][i] = densities[k]*normal.Prob(x[i]), (x[i]-normal.Mu)/normal.Sigma
			}
		}
		for k, density := range densities {
			weight := density / floats.Sum(densities[:]) / math.Sqrt(float64(s.Prior.Floats[k]))
			for i := range x {
				want[4*k+i] += weight * z[k][i]
				want[4*k+2+i] += weight * (z[k][i]*z[k][i] - 1) / math.Sqrt2
			}
		}
	}
	expectDirection(t, NewCodebook(testCells(), s), Fisher{Power: 1}, want)
}

func TestRankerMatchesASortFarFromTheOrigin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	words, x := linalg.Zeros(70, 9), linalg.Zeros(500, 9)
	for _, m := range []vec.Matrix{words, x} {
		for i := range m.Floats {
			m.Floats[i] = 1e4 + float32(rng.NormFloat64())
		}
	}
	for row, got := range newRanker(words).nearest(x, 4) {
		want := make([]neighbour, words.Rows())
		for word := range want {
			want[word].word = word
			for i, v := range x.Row(row) {
				want[word].distance += (v - words.Floats[9*word+i]) * (v - words.Floats[9*word+i])
			}
		}
		slices.SortFunc(want, func(a, b neighbour) int { return cmp.Compare(a.distance, b.distance) })
		if !slices.EqualFunc(got, want[:4], func(a, b neighbour) bool { return a.word == b.word && math.Abs(float64(a.distance-b.distance)) < 1e-4 }) {
			t.Fatalf("row %d: got %v, want %v", row, got, want[:4])
		}
	}
}
