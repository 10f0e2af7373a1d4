package kmeans

import (
	"math/rand/v2"
	"slices"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Seed picks k distinct vectors of data as starting words, by greedy k-means++ (Arthur and
// Vassilvitskii, 2007) on a weighted sample. After a first word drawn at random, it repeats:
//  1. draw a few trials, each with a chance in proportion to weight · (distance to the nearest word)²;
//  2. keep the trial that most lowers the sum of those costs.
//
// It returns an error wrapping ErrTooFewDistinct if data has fewer than k distinct vectors.
func Seed(data vec.Blocks, k int, rng *rand.Rand) (vec.Matrix, error) {
	reserve, err := firstDistinct(data, k)
	if err != nil {
		return vec.Matrix{}, err
	}
	rows := kernel.NewIndex(data)
	from := drawSample(rows, k, rng)
	words := seedSample(from, rows.Row(rng.IntN(rows.Rows())), k, rng)
	// The sample can lack distinct vectors that the whole data has.
	var chosen rowSet
	for j := range words.Rows() {
		chosen.add(words.Slice(j, j+1))
	}
	for _, row := range reserve {
		if words.Rows() < k && chosen.add(row.Widened()) {
			words.Floats = row.AppendFloats(words.Floats)
		}
	}
	return words, nil
}

// trialsFor is at least the usual 2 + ln k, in whole tiles of the kernel.
func trialsFor(k int) int {
	if k < 128 {
		return kernel.MaxTrials / 2
	}
	return kernel.MaxTrials
}

type seeder struct {
	rng    *rand.Rand
	sample vec.Matrix
	cover  *kernel.Cover
	costs  []float64                   // of each panel of the cover
	gains  [][kernel.MaxTrials]float32 // of each panel and trial
	tried  []float32
	words  vec.Matrix
	chosen rowSet
}

func newSeeder(from sample, first vec.Matrix, rng *rand.Rand) *seeder {
	s := &seeder{rng: rng, words: vec.Matrix{Dim: first.Dim}}
	s.keep(first)
	s.sample, s.cover = from.x, kernel.NewCover(from.x, from.weight, s.words.Floats)
	s.costs = make([]float64, s.cover.Panels())
	s.gains = make([][kernel.MaxTrials]float32, s.cover.Panels())
	for p := range s.costs {
		s.recount(p)
	}
	return s
}

// grow adds words until there are k, or the sample has no other vector.
func (s *seeder) grow(k int) {
	s.words.Floats = slices.Grow(s.words.Floats, k*s.words.Dim)
	for s.words.Rows() < k {
		if !s.addBestOf(trialsFor(k)) {
			return
		}
	}
}

// keep makes row a word, unless it is one.
func (s *seeder) keep(row vec.Matrix) {
	if s.chosen.add(row.Widened()) {
		s.words.Floats = row.AppendFloats(s.words.Floats)
	}
}

func (s *seeder) recount(panel int) {
	costs := s.cover.Costs(panel)
	s.costs[panel] = total(costs[:])
}

// addBestOf takes one step, or reports that every vector of the sample is a word already.
func (s *seeder) addBestOf(trials int) bool {
	cost := total(s.costs)
	if cost == 0 {
		return false
	}
	var rows [kernel.MaxTrials]int
	tried := vec.Matrix{Dim: s.sample.Dim, Floats: s.tried[:0]}
	for t := range trials {
		panel := drawIndex(s.costs, cost, s.rng)
		costs := s.cover.Costs(panel)
		rows[t] = panel*kernel.PanelRows + drawIndex(costs[:], s.costs[panel], s.rng)
		tried.Floats = s.sample.Slice(rows[t], rows[t]+1).AppendFloats(tried.Floats)
	}
	s.tried = tried.Floats
	s.cover.Try(tried)
	run := runnerFor(s.sample.Rows(), tried)
	s.eachSpan(run, func(lo, hi int) { s.cover.Gains(lo, s.gains[lo:hi]) })
	best := s.bestTrial(trials)
	// Gains are estimates, so the trial's own panel is revised whatever they say. If they hid a
	// twin of a word, that twin is drawn once and then costs nothing.
	s.eachSpan(run, func(lo, hi int) {
		for p := lo; p < hi; p++ {
			if s.gains[p][best] > 0 || p == rows[best]/kernel.PanelRows {
				s.cover.Add(p, best)
				s.recount(p)
			}
		}
	})
	s.keep(s.sample.Slice(rows[best], rows[best]+1))
	return true
}

func (s *seeder) eachSpan(run runner, do func(lo, hi int)) {
	const panels = taskRows / kernel.PanelRows
	run.each(vec.CeilDiv(len(s.costs), panels), func(i int) { do(i*panels, min((i+1)*panels, len(s.costs))) })
}

func (s *seeder) bestTrial(trials int) (best int) {
	var gains [kernel.MaxTrials]float64
	for p := range s.gains {
		for t, gain := range s.gains[p][:trials] {
			gains[t] += float64(gain)
		}
	}
	for t, gain := range gains[:trials] {
		if gain > gains[best] {
			best = t
		}
	}
	return best
}

func total(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

// drawIndex draws an index with a chance in proportion to its weight. sum is their total.
func drawIndex(weights []float64, sum float64, rng *rand.Rand) (index int) {
	left := rng.Float64() * sum
	for i, w := range weights {
		if w > 0 {
			index = i
			left -= w
			if left < 0 {
				break
			}
		}
	}
	return index
}
