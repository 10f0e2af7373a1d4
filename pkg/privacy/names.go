package privacy

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Lister is a Query that asks also for sums that have names, which only the data can tell. A node sends a
// name only if its noisy sum is so large that no one vector could have made it (Gopi and others, 2020).
type Lister[S Stage] interface {
	// Names counts the vectors of this node that have each. A vector adds the weight to each of its
	// names. That and what it adds to the Sums must together have a length of at most 1.
	Names(S) (counts map[string]int, weight float64)
}

// Limits on the names in an Estimate. The commonest are kept.
const (
	MaxNames     = 1 << 16
	MaxNameBytes = 1024
)

// commonNames gives the noisy sums, in steps, of the names that may be sent. The chance that one vector alone
// brings any name in is at most delta.
func commonNames(counts map[string]int, weight, deviation, delta float64, noise *rand.Rand) map[string]int64 {
	mostNames := 1 / (weight * weight)
	threshold := weight - deviation*distuv.UnitNormal.Quantile(delta/mostNames)
	common := map[string]int64{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if sum := weight*float64(counts[name]) + deviation*noise.NormFloat64(); sum > threshold {
			common[name] = int64(math.Round(stepsPerUnit * sum))
		}
	}
	return common
}

// Heaviest lists at most so many names, those with the greatest sums first.
func Heaviest[T cmp.Ordered](sums map[string]T, count int) []string {
	names := slices.SortedFunc(maps.Keys(sums), func(a, b string) int { return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(a, b)) })
	return names[:min(count, len(names))]
}
