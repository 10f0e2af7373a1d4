package kmeans

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// hurried is the pace of a large job, which makes only the passes that pay. After a warm-up on samples, it
// descends by leaps, stops at a gain that grows with the cost of a pass, and breathes only where that promises enough.
type hurried struct {
	thorough
	// worthwhile is the share of the error that a pass should gain.
	worthwhile float64
}

const (
	// largeWork is the cost of a pass, in multiply-adds, from which a job is large. A pass should gain
	// the tolerance for each of those, up to maxPrice times.
	largeWork, maxPrice = 1 << 30, 20
	// Words flatter the vectors that they were fitted to, by about K/N of the error. Gains far below that are of
	// little use on other vectors, so where cells are small the price may rise to chancePrice × K/N.
	chancePrice = 1000
	// maxHurriedMisses is how many breaths or leaps may fail.
	maxHurriedMisses = 2
)

// A leap is a step of Polyak's heavy ball: stride times the way to the mean, plus momentum times the last step.
// It also shakes loose the vectors that keep their word only by their own pull on it.
const (
	stride, momentum = 2.4, 0.4
	// maxLeap is how far past its mean a word may land, as a share of its cell's radius.
	maxLeap = 0.5
)

// paceFor is that of a job on so many vectors.
func (r Rules) paceFor(vectors float64, dim int) pace {
	price := vectors * float64(workPerVector(r.K*dim)) / largeWork
	if price < 1 || !r.Hurry || !r.Shift || r.Tolerance == 0 || r.K == 1 {
		return thorough(r)
	}
	limit := max(maxPrice, chancePrice*float64(r.K)/vectors)
	return hurried{thorough(r), r.Tolerance * min(price, limit)}
}

// isSettled goes by the error about the means, which leaps do not blur.
func (h hurried) isSettled(d descent) bool {
	return math.Abs(d.drop()) <= h.worthwhile || d.gain <= h.Tolerance*polishTolerance
}

func (h hurried) step(p Plan, d descent) Plan {
	if d.from.IsLeaping && d.drop() < 0 {
		p.Misses++
	}
	// The first step only takes away the noise of a sample, or the jolt of a breath.
	if d.from.Error > 0 && d.drop() > 0 && p.Misses < maxHurriedMisses {
		p.Words, p.Previous, p.IsLeaping = leap(d.from, d.cells), d.from.Words, true
	}
	return p
}

func (h hurried) leastGain() float64 { return breathPasses * h.worthwhile }

func (h hurried) moves(p Plan) int {
	switch {
	case p.Misses >= maxHurriedMisses:
		return 0
	case p.IsPromising:
		return h.thorough.moves(p)
	}
	return promisingMoves(p.Best, h.leastGain())
}

// need turns, after a miss, to cells that sprawl. Such a cell may join small clusters, and then loses most of
// its error by a split, where a round one loses a share of about 1/dimension.
func (hurried) need(p Plan) []float64 {
	if p.Misses == 0 {
		return p.Best.Distortion
	}
	need := sprawl(p.Best)
	floats.AddScaled(need, 1/float64(p.Best.Means().Dim), p.Best.Distortion)
	return need
}

func (hurried) polish() int { return 0 }

// leap returns the words that follow those of a plan, which gave these cells.
func leap(from Plan, c Cells) vec.Matrix {
	words := from.Words.Clone()
	if from.IsLeaping {
		kernel.Blend(words.Floats, from.Previous.Floats, momentum/(stride-1))
	}
	means := c.Means()
	for j, count := range c.Count {
		word, mean := words.Row(j), means.Row(j)
		radius := math.Sqrt(c.Distortion[j] / max(1, count))
		behind := math.Sqrt(float64(kernel.SquaredDistance(word, mean)))
		past := stride - 1
		if past*behind > maxLeap*radius {
			past = maxLeap * radius / behind
		}
		kernel.Blend(word, mean, float32(1+past))
	}
	return words
}

// promisingMoves is how many words a breath should move, or 0 if it would gain less than a share of the error.
//
// Merging two cells has a known cost, and its share of their joint error is what splitting them again would
// gain. The median of those shares serves as a guess at what splitting any cell gains.
func promisingMoves(c Cells, leastGain float64) int {
	pairs := cheapestPartners(c)
	shares := make([]float64, len(pairs))
	for i, p := range pairs {
		if p.cost > 0 {
			shares[i] = p.cost / (p.cost + c.Distortion[p.kept] + c.Distortion[p.dropped])
		}
	}
	slices.Sort(shares)
	share := shares[len(shares)/2]

	pairs = disjoint(pairs, len(c.Count))
	moves, promise := 0, 0.0
	for i, cell := range splittable(c, c.Distortion) {
		if i == len(pairs) || share*c.Distortion[cell] <= pairs[i].cost {
			break
		}
		moves++
		promise += share*c.Distortion[cell] - pairs[i].cost
	}
	if promise < leastGain*total(c.Distortion) {
		return 0
	}
	return moves
}
