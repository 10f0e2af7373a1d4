package kmeans

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestClusterFindsPlantedClustersAndLabelsByAPlainScan(t *testing.T) {
	const k = 12
	rng := rand.New(rand.NewPCG(1, 2))
	vectors := make([][]float32, 3000)
	for i := range vectors {
		vectors[i] = []float32{float32(100*(i%k)) + rng.Float32(), rng.Float32(), -rng.Float32()}
	}
	c, err := Cluster(vectors, k)
	if err != nil || len(c.Centroids) != k {
		t.Fatalf("got %d centroids, %v", len(c.Centroids), err)
	}
	inertia := 0.0
	for i, vector := range vectors {
		if c.Labels[i] != c.Labels[i%k] {
			t.Fatalf("vector %d is apart from its cluster", i)
		}
		for j, v := range vector {
			inertia += math.Pow(float64(v-c.Centroids[c.Labels[i]][j]), 2)
		}
	}
	// Each of three uniform coordinates has the variance 1/12.
	if math.Abs(c.Inertia/inertia-1) > 1e-5 || math.Abs(inertia/3000-0.25) > 0.01 {
		t.Errorf("the inertia is %g, and %g by a plain sum", c.Inertia, inertia)
	}
}

func TestClusterRefuses(t *testing.T) {
	for _, c := range []struct {
		vectors [][]float32
		k       int
		want    string
	}{
		{nil, 1, "at least one vector"},
		{[][]float32{{}}, 1, "at least one vector"},
		{[][]float32{{1, 2}, {3}}, 1, "vector 1 has dimension 1"},
		{[][]float32{{1}, {float32(math.NaN())}}, 1, "vector 1 holds NaN"},
		{[][]float32{{1}, {1}}, 2, "too few distinct"},
		{[][]float32{{1}}, 0, "at least one word"},
		{[][]float32{{1e-30}, {2e-30}}, 2, "scale them up"},
	} {
		if _, err := Cluster(c.vectors, c.k); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v in %d: got %v, want %q", c.vectors, c.k, err, c.want)
		}
	}
}
