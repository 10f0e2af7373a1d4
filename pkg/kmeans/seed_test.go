package kmeans

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gossipdex/pkg/vec"
)

func TestSeedFindsEveryClusterHoweverSmall(t *testing.T) {
	const k = 30
	for _, shift := range []float32{0, 4e6} {
		rng := rand.New(rand.NewPCG(7, 1))
		x := vec.Matrix{Dim: 3}
		for i := range 10 * minSampleRows {
			// The last five clusters hold one vector each.
			cluster := i % (k - 5)
			if i < 5 {
				cluster = k - 1 - i
			}
			x.Floats = append(x.Floats, shift+1e4*float32(cluster), shift+rng.Float32(), shift+rng.Float32())
		}
		data := raggedBlocks(rng, x)
		words, err := Seed(data, k, rng)
		if err != nil {
			t.Fatal(err)
		}
		if mqe := total(NewShard(data).Assign(words).Distortion) / float64(x.Rows()); mqe > 2 {
			t.Errorf("shifted by %v: the error is %v, so a cluster has no word", shift, mqe)
		}
	}
}

func TestSeedTakesAllDistinctVectorsAndNoMore(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 1))
	rare := make([]uint8, 20*minSampleRows)
	rare[70000], rare[200001], rare[len(rare)-1] = 1, 2, 255
	for name, c := range map[string]struct {
		x        vec.Matrix
		distinct int
	}{
		"rare bytes":        {vec.Matrix{Dim: 1, Bytes: rare}, 4},
		"all alike":         {vec.Matrix{Dim: 2, Bytes: make([]uint8, 4*minSampleRows)}, 1},
		"repeated":          {vec.Matrix{Dim: 7, Bytes: slices.Repeat(truncatedToBytes(clumpedRows(rng, 150, 7, 0)).Bytes, 3)}, 150},
		"both zeros":        {vec.Matrix{Dim: 1, Floats: []float32{0, float32(math.Copysign(0, -1)), 1}}, 2},
		"squares underflow": {vec.Matrix{Dim: 1, Floats: []float32{1e-30, 2e-30, 3e-30, 2e-30}}, 3},
		"all magnitudes":    {vec.Matrix{Dim: 1, Floats: []float32{1e15, -1e15, 1, 1, 1e-9, 0}}, 5},
	} {
		t.Run(name, func(t *testing.T) {
			data := raggedBlocks(rng, c.x)
			words, err := Seed(data, c.distinct, rng)
			if err != nil || CountDistinct(data, c.distinct+1) != c.distinct || CountDistinct(vec.Blocks{words}, c.distinct) != c.distinct || words.Rows() != c.distinct {
				t.Fatalf("%d words, and error %v", words.Rows(), err)
			}
			if _, err := Seed(data, c.distinct+1, rng); !errors.Is(err, ErrTooFewDistinct) {
				t.Errorf("one word more gives %v", err)
			}
		})
	}
}

func TestTooFewDistinctGivesTheNumbers(t *testing.T) {
	err := Check(vec.Blocks{{Dim: 1, Bytes: []uint8{4, 4, 9}}}, 5)
	if err == nil || !strings.Contains(err.Error(), "2 among 3, for 5 words") {
		t.Errorf("got %v", err)
	}
	if err := Check(nil, 1); !errors.Is(err, ErrTooFewDistinct) {
		t.Errorf("no data gives %v", err)
	}
}

func TestSeedDoesNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	data := vec.Blocks{truncatedToBytes(clumpedRows(rand.New(rand.NewPCG(9, 1)), 2*minSampleRows, 16, 0))}
	var seeds [2]vec.Matrix
	for i := range seeds {
		runtime.GOMAXPROCS(1 + 4*i)
		var err error
		if seeds[i], err = Seed(data, 50, rand.New(rand.NewPCG(9, 2))); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(seeds[0].Floats, seeds[1].Floats) {
		t.Error("the seeds differ")
	}
}

// A cluster on the border of two regions may get two words, and so leave another without.
func TestSeedFindsNearlyAllOfVeryManyClusters(t *testing.T) {
	const k = 3 * regionWords
	rng, x := rand.New(rand.NewPCG(9, 1)), vec.Matrix{Dim: 2}
	for cluster := range k {
		place := float32(rng.IntN(1e6))
		for range 10 {
			x.Floats = append(x.Floats, 100*float32(cluster)+rng.Float32(), place+rng.Float32())
		}
	}
	words, err := Seed(vec.Blocks{x}, k, rng)
	if err != nil {
		t.Fatal(err)
	}
	clusters := map[int]bool{}
	for word := range slices.Chunk(words.Floats, 2) {
		clusters[int(word[0]/100)] = true
	}
	if words.Rows() != k || len(clusters) < k*99/100 {
		t.Errorf("%d words lie in %d of the %d clusters", words.Rows(), len(clusters), k)
	}
}
