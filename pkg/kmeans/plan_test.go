package kmeans

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/vec"
)

func line(values ...float32) vec.Matrix { return vec.Matrix{Dim: 1, Floats: values} }

func errorOf(p Plan) float64 {
	_, distortion := p.Best.Totals()
	return distortion
}

// Pairs of points lie 100 apart. The start spends two words on each of the first half, and so has
// half of the pairs under one word: a local optimum that takes many moves to leave.
func TestBreathingLeavesALocalOptimum(t *testing.T) {
	const pairs = 32
	var points, start []float32
	for i := range pairs {
		points = append(points, float32(100*i-1), float32(100*i+1))
	}
	start = append(slices.Clone(points[:pairs-1]), points[len(points)-1])
	rules := Rules{K: pairs, Iterations: 200, Tolerance: 1e-4}
	if stuck := rules.Run(vec.Blocks{line(points...)}, line(start...), nil); errorOf(stuck) < 1e4 {
		t.Fatalf("Lloyd alone reached %g", errorOf(stuck))
	}
	rules.Shift = true
	if got := errorOf(rules.Run(vec.Blocks{line(points...)}, line(start...), nil)); math.Abs(got-2*pairs) > 1e-3 {
		t.Errorf("the error is %g, want %d", got, 2*pairs)
	}
}

// Wherever the cap falls, even in mid-breath, the outcome has K words and is no worse for it.
func TestBreathsThatFailAreUndone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	data := vec.Matrix{Dim: 2, Floats: make([]float32, 2000)}
	for i := range data.Floats {
		data.Floats[i] = rng.Float32()
	}
	best := math.Inf(1)
	final := Rules{K: 16, Iterations: 200, Tolerance: 1e-3, Shift: true}.Run(vec.Blocks{data}, data.Slice(0, 16), func(p Plan) {
		if p.BestPass > 0 {
			if errorOf(p) > best*(1+1e-3) {
				t.Errorf("iteration %d: the best error rose from %g to %g", p.Iteration, best, errorOf(p))
			}
			best = min(best, errorOf(p))
		}
	})
	if final.Misses < maxMisses {
		t.Errorf("it ended after %d misses", final.Misses)
	}
	for limit := 1; limit < final.Iteration; limit++ {
		p := Rules{K: 16, Iterations: limit, Tolerance: 1e-3, Shift: true}.Run(vec.Blocks{data}, data.Slice(0, 16), nil)
		if p.Iteration > limit || p.Words.Rows() != 16 || !slices.Equal(p.Words.Floats, p.Best.Mean) {
			t.Fatalf("capped at %d: %d words after %d iterations", limit, p.Words.Rows(), p.Iteration)
		}
	}
}

// scikit-learn 1.9 gives these centres for KMeans(3, init=[[0], [1000], [2000]], max_iter=1).
func TestEmptyCellsAdoptTheFarthestVectors(t *testing.T) {
	got := Rules{K: 3, Iterations: 1}.Run(vec.Blocks{line(0, 1, 2, 10, 20)}, line(0, 1000, 2000), nil).Words.Floats
	if slices.Sort(got); math.Abs(float64(got[0])-1) > 1e-5 || got[1] != 10 || got[2] != 20 {
		t.Errorf("got %v", got)
	}
}

func TestReduceWeighsWords(t *testing.T) {
	a := Cells{Count: []float64{3, 1}, Mean: []float32{0, 100}, Distortion: []float64{5, 0}}
	b := Cells{Count: []float64{1, 1}, Mean: []float32{102, 4}, Distortion: []float64{0, 0}}
	got := Reduce([]Cells{a, {}, b}, 2)
	if !slices.Equal(got.Mean, []float32{1, 101}) || !slices.Equal(got.Count, []float64{4, 2}) || !slices.Equal(got.Distortion, []float64{5 + 3 + 9, 2}) {
		t.Errorf("got %+v", got)
	}
}
