package clustering

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/internal/batch"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/vec"
)

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.12g, want %.12g", what, got, want)
	}
}

// The values are those of scikit-learn's silhouette_samples. One vector is alone, and two are equal.
func TestSilhouettesAgainstScikitLearn(t *testing.T) {
	x := vec.Matrix{Dim: 2, Bytes: []uint8{0, 0, 1, 0, 0, 2, 5, 5, 6, 4, 9, 9, 2, 1, 0, 0}}
	got := Silhouettes(x, []int32{0, 0, 0, 3, 3, 7, 3, 0})
	for i, want := range []float64{0.8183825697, 0.7021146031, 0.5666862109, 0.4330582618, 0.4499857246, 0, -0.5938791253, 0.8183825697} {
		wantNear(t, fmt.Sprint("silhouette ", i), got[i], want, 1e-6)
	}
}

func TestSilhouettesAtTheEdges(t *testing.T) {
	same := vec.Matrix{Dim: 1, Floats: []float32{4, 4, 4, 4}}
	if got := Silhouettes(same, []int32{0, 0, 1, 1}); !slices.Equal(got, make([]float64, 4)) {
		t.Errorf("equal vectors have %v", got)
	}
	for _, words := range [][]int32{{2, 2, 2, 2}, {0, 1, 2, 3}, {}} {
		if got := Silhouettes(same.Slice(0, len(words)), words); got != nil {
			t.Errorf("the words %v have %v", words, got)
		}
	}
}

func naiveSilhouette(x vec.Matrix, words []int32, i int) float64 {
	sums, sizes := map[int32]float64{}, map[int32]float64{}
	for j, word := range words {
		square := 0.0
		for d, value := range x.Row(j) {
			square += math.Pow(float64(value)-float64(x.Row(i)[d]), 2)
		}
		sums[word] += math.Sqrt(square)
		sizes[word]++
	}
	own, nearest := sums[words[i]]/(sizes[words[i]]-1), math.Inf(1)
	for word, sum := range sums {
		if word != words[i] {
			nearest = min(nearest, sum/sizes[word])
		}
	}
	return (nearest - own) / max(own, nearest)
}

// Clusters come in touching pairs, far from the others, where inner products in float32 cancel.
func TestSilhouettesAgainstANaiveTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, dim := range []int{1, 3, 140} {
		for _, gap := range []float64{0, 2, 30, 1e5} {
			x := vec.Matrix{Dim: dim}
			words := make([]int32, 130)
			for i := range words {
				words[i] = rng.Int32N(6)
				for range dim {
					x.Floats = append(x.Floats, float32(gap*float64(1+words[i]/2)+float64(words[i]%2)+rng.NormFloat64()))
				}
			}
			for i, got := range Silhouettes(x, words) {
				wantNear(t, fmt.Sprintf("in %d dimensions at a gap of %g, silhouette %d", dim, gap, i), got, naiveSilhouette(x, words, i), 1e-6)
			}
		}
	}
}

func TestSampleIsEvenAndIgnoresBatches(t *testing.T) {
	const all, size, seeds = 40, 10, 4000
	x := vec.Matrix{Dim: 1, Floats: batch.Map(batch.Range(all), func(i int) float32 { return float32(i) })}
	taken := make([]float64, all)
	for seed := range uint64(seeds) {
		whole, pieces := NewSample(size, seed), NewSample(size, seed)
		whole.Add(x)
		for lo := 0; lo < all; lo += 7 {
			pieces.Add(x.Slice(lo, min(lo+7, all)))
		}
		_, want := whole.Taken()
		vectors, places := pieces.Taken()
		if len(places) != size || !slices.Equal(places, want) || !slices.IsSorted(places) {
			t.Fatalf("seed %d takes %v in pieces, and %v at once", seed, places, want)
		}
		for i, place := range places {
			wantNear(t, "a sampled vector", float64(vectors.Floats[i]), float64(place), 0)
			taken[place]++
		}
	}
	for place, count := range taken {
		wantNear(t, fmt.Sprint("the chance of place ", place), count/seeds, float64(size)/all, 0.03)
	}
}

// The values are those of scikit-learn's normalized_mutual_info_score and adjusted_rand_score.
func TestAgreementAgainstScikitLearn(t *testing.T) {
	for _, c := range []struct {
		words, labels string
		nmi, ari      float64
	}{
		{"00011122", "aabbbccc", 0.5588730382170324, 0.23809523809523808},
		{"0000", "aaaa", 1, 1},
		{"0000", "abab", 0, 0},
		{"0123", "aaaa", 0, 0},
		{"0123", "abcd", 1, 1},
		{"0011", "abab", 0, -0.5},
		{"0011", "bbaa", 1, 1},
		{"0012", "abcd", 0.8571428571428571, 0},
		{"0", "a", 1, 1},
	} {
		var a Agreement
		for i, word := range c.words {
			a.Add(word, c.labels[i:i+1], 1)
		}
		wantNear(t, "NMI of "+c.words+" and "+c.labels, a.NMI(), c.nmi, 1e-12)
		wantNear(t, "ARI of "+c.words+" and "+c.labels, a.ARI(), c.ari, 1e-12)
	}
}

// scikit-learn gave the values on 7 million vectors. On 7 trillion, even the pairs outgrow 64 bits.
func TestAgreementOfHugeCounts(t *testing.T) {
	for unit, tolerance := range map[int]float64{500_000: 1e-12, 500_000_000_000: 1e-6} {
		var a Agreement
		a.Add(0, "a", 6*unit)
		a.Add(0, "b", 2*unit)
		a.Add(1, "a", unit)
		a.Add(1, "b", 5*unit)
		wantNear(t, "NMI", a.NMI(), 0.2597499579819823, 1e-12)
		wantNear(t, "ARI", a.ARI(), 0.32653051799842636, tolerance)
	}
}

func oneVectorARow(k int, words ...int32) Members {
	return MembersOf(words, batch.Range(len(words)+1), k)
}

func TestNumbersLeaveOutMissingOnesAndKeepTheSpreadOfLargeOnes(t *testing.T) {
	const far = 1.7e9
	n := NewNumbers(3)
	n.Add(prepare.Cells{Values: []float64{math.NaN(), far + 1, far + 5}}, oneVectorARow(3, 0, 0, 2))
	n.Add(prepare.Cells{Values: []float64{far + 3, far + 7, math.Inf(1)}}, oneVectorARow(3, 0, 2, 1))
	traits := n.Traits()
	wantNear(t, "the mean", traits[0].Within, far+2, 0)
	wantNear(t, "the mean of all", traits[0].Overall, far+4, 0)
	wantNear(t, "the effect", traits[2].Effect, 2/math.Sqrt(5), 1e-12)
	if !math.IsNaN(traits[1].Within) || traits[1].Effect != 0 {
		t.Errorf("a cluster without numbers has %+v", traits[1])
	}
}

func TestTheTellingCategoryNeedNotBeTheCommonest(t *testing.T) {
	c := NewCategories(2, nil)
	c.Add(prepare.Cells{Names: []string{"a", "b"}, Codes: prepare.CodeList[uint8]{0, 0, 0, 1, 1}}, oneVectorARow(2, 0, 0, 0, 0, 0))
	c.Add(prepare.Cells{Names: []string{"c", "a"}, Codes: prepare.CodeList[uint32]{1, 1, 1, 1, 1}}, oneVectorARow(2, 1, 1, 1, 1, 1))
	got := c.Traits()[0]
	if got.Commonest != "a" || got.Value != "b" || got.Within != 0.4 || got.Overall != 0.2 {
		t.Errorf("got %+v", got)
	}
	wantNear(t, "Cohen's h", got.Effect, 1.369-0.927, 1e-3) // from Cohen's table of arcsines
}

func TestCategoriesKeepABoundedNumberOfValues(t *testing.T) {
	const rows = 3 * MostValues
	cells := prepare.Cells{Names: batch.Map(batch.Range(rows), func(i int) string { return fmt.Sprint("v", i) })}
	cells.Names[rows-2], cells.Names[rows-1] = "known", "known"
	cells.Codes = prepare.CodeList[uint32](batch.Map(batch.Range(rows), func(i int) uint32 { return uint32(i) }))
	aside, used := NewCategories(1, nil), NewCategories(1, []string{"known"})
	aside.Add(cells, oneVectorARow(1, make([]int32, rows)...))
	used.Add(cells, oneVectorARow(1, make([]int32, rows)...))
	if aside.Traits() != nil || aside.Distinct() != MostValues {
		t.Errorf("a column of names has traits, or %d values", aside.Distinct())
	}
	if got := used.Traits()[0]; got.Commonest != "known" || used.Distinct() != MostValues+1 {
		t.Errorf("the model's column has %+v, and %d values", got, used.Distinct())
	}
}
