package distributed

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gossipdex/internal/random"
	"gossipdex/internal/spill"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Seeding takes one round. Each node proposes a few candidates, each the mean of a random vector of
// its own and that vector's nearest neighbours. Merging keeps a random sample, in which each node
// weighs as much as its data. The root runs k-means on the sample.

const (
	// candidateGroup is how many vectors make a candidate, if the node has enough and MinCell asks no more.
	candidateGroup = 4
	// neighbourhood is how many of its vectors a node searches for the neighbours.
	neighbourhood = 128
	seedingPasses = 60
)

// candidate is a proposed word. The sample is those of lowest key.
type candidate struct {
	key    float32
	vector []float32
}

// candidates is the report of the seeding round.
type candidates struct{ list []candidate }

func (c *candidates) Encode(e *wire.Encoder) {
	e.Bool(false) // candidates, not a pass
	e.Uint(uint64(len(c.list)))
	for _, one := range c.list {
		e.Float32s(one.key)
		e.Float32s(one.vector...)
	}
}

// sampleSize gives k-means++ a choice for each word, without large messages at large K.
func (t *Task) sampleSize() int { return max(3*t.K, min(16*t.K, 4096), 256) }

func (t *Task) propose() *candidates {
	rows := t.Vectors.Rows()
	proposed := &candidates{}
	wanted := t.sampleSize()/t.Nodes + 1
	group := max(t.MinCell, 1, min(candidateGroup, rows/wanted))
	wanted = min(wanted, rows/group)
	sample := sampleRows(t.Vectors, max(neighbourhood, 2*wanted*group), t.Rand)
	pools := max(1, sample.Rows()/max(neighbourhood, group))
	for p := range pools {
		pool := sample.Slice(p*sample.Rows()/pools, (p+1)*sample.Rows()/pools)
		for _, mean := range groupMeans(pool, group, (wanted+p)/pools) {
			// An exponential key over a weight makes a weighted sample that can be merged.
			key := t.Rand.ExpFloat64() * float64(wanted) / float64(rows)
			proposed.list = append(proposed.list, candidate{float32(key), mean})
		}
	}
	return t.shortlist([]gossip.Report{proposed})
}

// groupMeans returns the means of up to n groups of near rows. No row is in two, or the means could
// be solved for the rows.
func groupMeans(pool vec.Matrix, group, n int) (means [][]float32) {
	free := slices.Collect(slices.Chunk(pool.Floats, max(1, pool.Dim)))
	for len(means) < n && len(free) >= group {
		mean := slices.Clone(free[0])
		distances := make([]float32, len(free))
		for i, row := range free {
			distances[i] = kernel.SquaredDistance(row, mean)
		}
		for taken := range group {
			nearest := slices.Index(distances, slices.Min(distances))
			last := len(free) - 1
			kernel.Blend(mean, free[nearest], 1/float32(taken+1))
			free[nearest], distances[nearest] = free[last], distances[last]
			free, distances = free[:last], distances[:last]
		}
		means = append(means, mean)
	}
	return means
}

// sampleRows returns up to n different rows in random order, as floats.
func sampleRows(data vec.Blocks, n int, rng *rand.Rand) vec.Matrix {
	index := kernel.NewIndex(data)
	rows := index.Rows()
	var sample vec.Matrix
	moved := map[int]int{} // a Fisher-Yates shuffle that stores only what it changed
	at := func(i int) int {
		if row, changed := moved[i]; changed {
			return row
		}
		return i
	}
	for i := range min(n, rows) {
		j := i + rng.IntN(rows-i)
		picked := index.Row(at(j))
		moved[j] = at(i)
		spill.Trim()
		sample = vec.Matrix{Dim: picked.Dim, Floats: picked.AppendFloats(slices.Grow(sample.Floats, (min(n, rows)-i)*picked.Dim))}
	}
	return sample
}

func (t *Task) shortlist(reports []gossip.Report) *candidates {
	var all []candidate
	for _, report := range reports {
		all = append(all, report.(*candidates).list...)
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(a.key, b.key) })
	return &candidates{all[:min(len(all), t.sampleSize())]}
}

// seed may repeat words if candidates are few. The passes that follow split cells to replace those.
func (t *Task) seed(sample *candidates) vec.Matrix {
	points := vec.Matrix{Dim: t.Dim, Floats: []float32{}}
	for _, one := range sample.list {
		points.Floats = append(points.Floats, one.vector...)
	}
	rules := t.Rules
	rules.Iterations, rules.Tolerance = seedingPasses, 1e-3
	return rules.Fit(vec.Blocks{points}, random.New(t.Seed, "seeding", 0)).Best.Padded(t.K, t.Dim).Means()
}
