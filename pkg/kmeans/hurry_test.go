package kmeans

import (
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"gossipdex/pkg/vec"
)

// fit runs the rules from their own start. It returns the outcome, and the work in passes over all the vectors with K words.
func fit(t *testing.T, r Rules, data vec.Blocks) (final Plan, passes float64) {
	t.Helper()
	start, err := r.Start(data, rand.New(rand.NewPCG(r.Seed, 2)))
	if err != nil {
		t.Fatal(err)
	}
	count := func(p Plan) {
		if !p.Final {
			passes += p.Share() * float64(p.Words.Rows()) / float64(r.K)
		}
	}
	count(start)
	return r.Follow(data, start, count), passes
}

// Noise has no clusters, so that Lloyd's iteration is at its slowest.
func largeNoise() vec.Matrix {
	x := vec.Matrix{Dim: 16, Bytes: make([]uint8, 16*140_000)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(x.Bytes)
	return x
}

func TestALargeJobBeatsPlainLloydInHalfTheWork(t *testing.T) {
	const k = 256
	x := largeNoise()
	final, passes := fit(t, DefaultRules(k), vec.Blocks{x})
	plain := Rules{K: k, Iterations: int(2 * passes)}.Run(vec.Blocks{x}, x.Slice(0, k).Widened(), nil)
	if errorOf(final) > errorOf(plain) {
		t.Errorf("the error is %g after %.1f passes, and %g after twice as many plain ones", errorOf(final), passes, errorOf(plain))
	}
	if count, _ := final.Best.Totals(); int(count) != x.Rows() || final.Words.Rows() != k {
		t.Errorf("the last pass saw %g vectors with %d words", count, final.Words.Rows())
	}
}

func TestAWarmUpDoesNotDependOnThreadsOrBlocks(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	x, r := largeNoise(), DefaultRules(256)
	r.Iterations = 3
	one, _ := fit(t, r, vec.Blocks{x})
	runtime.GOMAXPROCS(3)
	if three, _ := fit(t, r, raggedBlocks(rand.New(rand.NewPCG(1, 1)), x)); !reflect.DeepEqual(one, three) {
		t.Error("the plans differ")
	}
}

func TestALargeJobFindsWhatItsSamplesMissed(t *testing.T) {
	const clusters, strays, dim = 24, 8, 8
	rng, x := rand.New(rand.NewPCG(3, 1)), vec.Matrix{Dim: dim}
	for row := range 260_000 {
		place := float32(row % clusters)
		if row < strays {
			place = 1000 * float32(row+1)
		}
		for range dim {
			x.Floats = append(x.Floats, 10*place+rng.Float32())
		}
	}
	r := DefaultRules(clusters + strays)
	if !r.Begin(x.Slice(0, 1), x.Rows()).IsWarmingUp() {
		t.Fatal("the job is too small for this test")
	}
	for _, r.Iterations = range []int{r.Iterations, 5} {
		final, _ := fit(t, r, vec.Blocks{x})
		if mqe, want := errorOf(final)/float64(x.Rows()), dim/12.0; mqe > 1.01*want {
			t.Errorf("the error is %g within %d passes, and %g with a word for each cluster and stray", mqe, r.Iterations, want)
		}
	}
}

func TestALargeJobSeparatesSmallClustersBesideLargeOnes(t *testing.T) {
	const clusters, dim = 64, 16
	rng, x := rand.New(rand.NewPCG(4, 1)), vec.Matrix{Dim: dim}
	for cluster := 1; cluster <= clusters; cluster++ {
		centre := make([]float64, dim)
		for i := range centre {
			centre[i] = 20 * rng.NormFloat64()
		}
		for range 140_000 / (cluster * cluster) {
			for _, v := range centre {
				x.Floats = append(x.Floats, float32(v+rng.NormFloat64()))
			}
		}
	}
	r := DefaultRules(clusters)
	for r.Seed = 1; r.Seed <= 2; r.Seed++ {
		final, _ := fit(t, r, vec.Blocks{x})
		if mqe := errorOf(final) / float64(x.Rows()); mqe > 1.06*dim {
			t.Errorf("seed %d: the error is %g, and %d with a word for each cluster", r.Seed, mqe, dim)
		}
	}
}

func TestAWarmUpCostsAFewPassesAtAnySize(t *testing.T) {
	for _, k := range []int{2, 3, 64, 1000, 1 << 16, 1 << 20} {
		for _, perWord := range []int{1, 15, 48, 200, 5000, 1 << 20} {
			vectors, work := max(k*perWord, 4*leastRows), 0.0
			for _, pass := range warmUp(k, vectors) {
				if pass.words > 2*k || pass.vectors > vectors {
					t.Fatalf("k = %d among %d: a pass of %+v", k, vectors, pass)
				}
				work += float64(pass.words) / float64(k) * float64(pass.vectors) / float64(vectors)
			}
			if work > 6 {
				t.Errorf("k = %d among %d: as much work as %.1f passes", k, vectors, work)
			}
		}
	}
}
