package clustering

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
)

// Agreement compares clusters with labels, by counting the vectors that have each pair of the two.
// Its figures follow scikit-learn's. The zero value is ready for use.
type Agreement struct {
	labels map[string]int32
	counts map[pair]int
	total  int
}

type pair struct{ word, label int32 }

// Add counts some vectors that have one word and one label.
func (a *Agreement) Add(word int32, label string, count int) {
	if a.labels == nil {
		a.labels, a.counts = map[string]int32{}, map[pair]int{}
	}
	code, isKnown := a.labels[label]
	if !isKnown {
		code = int32(len(a.labels))
		a.labels[strings.Clone(label)] = code // or it would hold on to its batch
	}
	a.counts[pair{word, code}] += count
	a.total += count
}

// Total is the number of vectors.
func (a *Agreement) Total() int { return a.total }

// sizes gives those of the clusters, of the labels, and of their intersections. They are in order, so
// that sums over them are always rounded alike.
func (a *Agreement) sizes() (clusters, labels, both []int) {
	byWord, byLabel := map[int32]int{}, map[int32]int{}
	for p, count := range a.counts {
		byWord[p.word] += count
		byLabel[p.label] += count
	}
	return slices.Sorted(maps.Values(byWord)), slices.Sorted(maps.Values(byLabel)), slices.Sorted(maps.Values(a.counts))
}

// NMI is the mutual information of clusters and labels over the mean of their entropies, from 0 to 1.
func (a *Agreement) NMI() float64 {
	clusters, labels, both := a.sizes()
	if len(both) <= 1 {
		return 1
	}
	apart := a.entropy(clusters) + a.entropy(labels)
	return max(0, 2*(apart-a.entropy(both))/apart)
}

func (a *Agreement) entropy(sizes []int) (sum float64) {
	for _, size := range sizes {
		share := float64(size) / float64(a.total)
		sum -= share * math.Log(share)
	}
	return sum
}

// ARI is the adjusted Rand index (Hubert and Arabie, 1985): 1 where the clusters are the labels, and
// about 0 where they agree only by chance. It is exact, as the products of counts outgrow 64 bits.
func (a *Agreement) ARI() float64 {
	clusters, labels, both := a.sizes()
	if len(both) == len(clusters) && len(both) == len(labels) {
		return 1
	}
	inClusters, inLabels := pairsWithin(clusters), pairsWithin(labels)
	expected := new(big.Rat).Mul(inClusters, inLabels)
	expected.Quo(expected, pairsWithin([]int{a.total}))
	most := new(big.Rat).Add(inClusters, inLabels)
	most.Quo(most, big.NewRat(2, 1))
	index := new(big.Rat).Sub(pairsWithin(both), expected)
	ari, _ := index.Quo(index, most.Sub(most, expected)).Float64()
	return ari
}

// pairsWithin is the number of ordered pairs that share a group.
func pairsWithin(sizes []int) *big.Rat {
	var sum, pairs big.Int
	for _, size := range sizes {
		sum.Add(&sum, pairs.Mul(big.NewInt(int64(size)), big.NewInt(int64(size-1))))
	}
	return new(big.Rat).SetInt(&sum)
}
