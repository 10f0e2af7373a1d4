package kmeans

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gossipdex/internal/random"
	"gossipdex/internal/spill"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Run follows the rules on data that is all in one place, and returns the final plan. If visit is
// not nil, it is called with each new plan.
func (r Rules) Run(data vec.Blocks, start vec.Matrix, visit func(Plan)) Plan {
	return r.Follow(data, Plan{Words: start}, visit)
}

// Follow is Run from a first plan.
func (r Rules) Follow(data vec.Blocks, plan Plan, visit func(Plan)) Plan {
	follower := NewFollower(data, random.New(r.Seed, "sample", 0))
	var q kernel.Quantizer
	var cells Sparse
	for !plan.Final {
		q.Reset(plan.Words)
		errors := follower.Measure(&cells, plan, &q)
		pass := Pass{Cells: cells.Dense(plan.Words), Comparison: errors}
		if !plan.IsWarmingUp() && slices.Contains(pass.Count, 0) {
			adoptStrays(pass.Cells, plan.Words, data, follower.shard.Words())
		}
		plan = r.Next(plan, pass)
		if visit != nil {
			visit(plan)
		}
	}
	return plan
}

// Start returns the first plan for data that is all in one place: a warm-up for a large job, and else
// words from Seed.
func (r Rules) Start(data vec.Blocks, rng *rand.Rand) (Plan, error) {
	distinct, err := firstDistinct(data, r.K)
	if err != nil {
		return Plan{}, err
	}
	if plan := r.Begin(distinct[0].Widened(), data.Rows()); plan.IsWarmingUp() {
		return plan, nil
	}
	words, err := Seed(data, r.K, rng)
	return Plan{Words: words}, err
}

// Fit starts and runs on data that may have fewer than K distinct vectors, or none. It then gives
// fewer words.
func (r Rules) Fit(data vec.Blocks, rng *rand.Rand) Plan {
	r.K = CountDistinct(data, r.K)
	if r.K == 0 {
		return Plan{Final: true}
	}
	start, _ := r.Start(data, rng) // there are enough
	return r.Follow(data, start, nil)
}

// stray is a vector far from its word.
type stray struct {
	vector   []float32
	word     int
	distance float32
}

// adoptStrays gives each empty cell one of the vectors farthest from their words, as scikit-learn
// does. Only a machine that holds the vectors can; elsewhere, Rules split a cell instead.
func adoptStrays(c Cells, words vec.Matrix, data vec.Blocks, wordOf []int32) {
	var empty []int
	for word, count := range c.Count {
		if count == 0 {
			empty = append(empty, word)
		}
	}
	means := c.Means()
	for i, s := range farthest(len(empty), words, data, wordOf) {
		if c.Count[s.word] < 2 {
			continue
		}
		c.AddCell(s.word, -1, s.vector, -float64(s.distance))
		c.Count[empty[i]] = 1
		c.Distortion[empty[i]] = float64(kernel.SquaredDistance(s.vector, words.Row(empty[i])))
		copy(means.Row(empty[i]), s.vector)
	}
}

// farthest returns up to n vectors that are not at their words, the farthest first.
func farthest(n int, words vec.Matrix, data vec.Blocks, wordOf []int32) []stray {
	var strays []stray
	var vector []float32
	var floor float32
	trim := func() {
		slices.SortStableFunc(strays, func(a, b stray) int { return cmp.Compare(b.distance, a.distance) })
		if len(strays) >= n {
			strays, floor = strays[:n], strays[n-1].distance
		}
	}
	for _, block := range data {
		for row := range block.Rows() {
			vector = block.Slice(row, row+1).AppendFloats(vector[:0])
			word := int(wordOf[row])
			if distance := kernel.SquaredDistance(vector, words.Row(word)); distance > floor {
				strays = append(strays, stray{slices.Clone(vector), word, distance})
				if len(strays) > 2*n {
					trim()
				}
			}
		}
		wordOf = wordOf[block.Rows():]
		spill.Trim()
	}
	trim()
	return strays
}
