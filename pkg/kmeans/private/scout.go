package private

import (
	"cmp"
	"math"
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/vec"
)

// Clipping keeps a word from drifting out to a small group of far vectors, as it would in exact k-means.
// So if the survey saw any, one round looks for such groups, and the codebook starts with a word towards each.
//
// A far vector falls into a bucket by its largest coordinate, that one's sign, and its distance from the mean,
// by powers of two. It adds to the bucket's count, and to its sum of that coordinate.

const (
	// A vector is far from this many times the mean squared distance on.
	farSpreads = 4
	// rings is how many powers of two are told apart.
	rings      = 8
	scoutShare = 0.03
	// The squares of these add up to 1.
	scoutCount, scoutCoordinate = 0.9, 0.4358
)

// needsScout reports whether some vectors lie far out, and words are free to go there.
func (q *query) needsScout(s privacy.Survey) bool {
	return q.K > 1 && q.Config.Start.Rows() == 0 && s.Reach > 2*farSpreads*s.Spread
}

// isFar reports whether the vectors of a word's cell are expected to be.
func (s *Stage) isFar(word int) bool {
	square := kernel.SquaredDistance(s.Words.Row(word), s.survey.Centre) + s.expected[word].spread
	return float64(square) > farSpreads*s.survey.Spread
}

func (q *query) buckets() int { return 2 * q.Dim * rings }

// ringEdge is the greatest distance in a ring.
func ringEdge(s privacy.Survey, ring int) float64 {
	return math.Ldexp(math.Sqrt(farSpreads*s.Spread), ring+1)
}

// scoutSums has the buckets' counts, and then their coordinates.
func (q *query) scoutSums(s privacy.Survey) []float64 {
	sums := make([]float64, 2*q.buckets())
	for row := range q.surveyed {
		linalg.AddScaled(row, s.Centre, -1)
		square := float64(kernel.Dot(row, row))
		if !(square > farSpreads*s.Spread) {
			continue
		}
		_, exponent := math.Frexp(math.Sqrt(min(square, math.MaxFloat32) / (farSpreads * s.Spread)))
		ring := min(exponent-1, rings-1)
		largest, side := slices.Max(row), 0
		if least := slices.Min(row); -least > largest {
			largest, side = least, 1
		}
		bucket := (ring*q.Dim+slices.Index(row, largest))*2 + side
		sums[bucket] += scoutCount
		sums[q.buckets()+bucket] += scoutCoordinate * min(1, math.Abs(float64(largest))/ringEdge(s, ring))
	}
	return sums
}

// group is the far vectors of a bucket, which lie about an offset from the mean along an axis.
type group struct {
	axis                  int
	count, offset, spread float64
}

func (g group) gain() float64 { return g.count * g.offset * g.offset }

// scouted gives the mean and a word towards each of the groups that matter most, with the cells to expect.
func (q *query) scouted(s privacy.Survey, e privacy.Estimate) (words vec.Matrix, expected []cell) {
	// Noise alone seldom lifts the highest of n buckets one deviation past the root of 2 ln n.
	threshold := (1 + math.Sqrt(2*math.Log(float64(q.buckets())))) * math.Sqrt(e.Variance)
	var groups []group
	for bucket, held := range e.Sums[:q.buckets()] {
		if held <= threshold {
			continue
		}
		count, edge := held/scoutCount, ringEdge(s, bucket/2/q.Dim)
		offset := edge * min(max(e.Sums[q.buckets()+bucket]/scoutCoordinate/count, 0), 1)
		spread := max(s.Spread, edge*edge/2-offset*offset)
		groups = append(groups, group{bucket / 2 % q.Dim, count, offset * float64(1-2*(bucket%2)), spread})
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.gain(), a.gain()) })
	groups = groups[:min(len(groups), q.K/2)]

	words = vec.Matrix{Dim: q.Dim, Floats: slices.Repeat(s.Centre, 1+len(groups))}
	expected = []cell{newCell(s.Count, s.Spread)}
	for i, g := range groups {
		words.Row(1 + i)[g.axis] = privacy.Bounded(float64(s.Centre[g.axis]) + g.offset)
		expected = append(expected, newCell(g.count, g.spread))
	}
	return words, expected
}
