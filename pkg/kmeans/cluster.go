package kmeans

import (
	"fmt"
	"slices"

	"gossipdex/internal/random"
	"gossipdex/pkg/vec"
)

// Clustering is the outcome of Cluster.
type Clustering struct {
	Centroids [][]float32
	// Labels gives each vector's nearest centroid.
	Labels []int
	// Inertia is the sum of the squared distances to those.
	Inertia float64
}

// Cluster divides vectors into k clusters by the DefaultRules, on all cores. The same vectors always
// give the same clusters.
func Cluster(vectors [][]float32, k int) (Clustering, error) { return DefaultRules(k).Cluster(vectors) }

// Cluster divides vectors into r.K clusters.
func (r Rules) Cluster(vectors [][]float32) (Clustering, error) {
	x, err := vec.FromRows(vectors)
	if err != nil {
		return Clustering{}, err
	}
	data := vec.Blocks{x.Narrowed()}
	if err := Check(data, r.K); err != nil {
		return Clustering{}, err
	}
	words := r.Fit(data, random.New(r.Seed, "seeding", 0)).Best.Means()

	c := Clustering{Centroids: slices.Collect(slices.Chunk(words.Floats, words.Dim))}
	shard := NewShard(data)
	_, c.Inertia = shard.Assign(words).Totals()
	for _, word := range shard.Words() {
		c.Labels = append(c.Labels, int(word))
	}
	return c, nil
}

// minMagnitude is what some coordinate must reach, so that squared distances do not vanish in float32.
const minMagnitude = 1e-15

// Check returns an error unless data can fill k cells. For want of distinct vectors, that wraps ErrTooFewDistinct.
func Check(data vec.Blocks, k int) error {
	if _, err := firstDistinct(data, k); err != nil {
		return err
	}
	if isTiny(data) {
		return fmt.Errorf("all its coordinates are within ±%g, too small to measure distances by; scale them up", minMagnitude)
	}
	return nil
}

// isTiny reports whether some coordinates are not zero, but none reaches minMagnitude.
func isTiny(data vec.Blocks) (tiny bool) {
	for _, block := range data {
		for _, v := range block.Floats {
			if max(v, -v) >= minMagnitude {
				return false
			}
			tiny = tiny || v != 0
		}
	}
	return tiny
}
