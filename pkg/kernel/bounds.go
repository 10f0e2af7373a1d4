package kernel

import (
	"math"
	"math/bits"
	"slices"

	"gossipdex/pkg/vec"
)

// Bounds lets a group of similar vectors skip the words that are far from all of them, from one
// codebook to the next. It is Elkan's bound (ICML 2003), kept for each group rather than each vector,
// so that the words left are still scored a panel at a time. For each vector i and word j,
//
//	distance(i, nearest word) < radius[i]  and  gap[j] > 0 ⇒ distance(i, j) ≥ radius[i] + gap[j].
//
// When the words have moved, a panel
//  1. takes each word's drift from its gap, and scores the words whose gap has closed,
//  2. takes the largest rise of a radius from every gap, and scores those that close now, and
//  3. measures new gaps for the words that it scored.
type Bounds struct {
	radius []float32
	gaps   []uint16 // in a Motion's units
}

// gapsPerMask is how many gaps one element of a mask describes.
const gapsPerMask = 64

// NewBounds makes the bounds, which say nothing yet, for rows vectors in groups of groupRows and k words.
func NewBounds(rows, groupRows, k int) []Bounds {
	groups, padded := make([]Bounds, vec.CeilDiv(rows, groupRows)), roundUp(k, gapsPerMask)
	radius, gaps := make([]float32, rows), make([]uint16, len(groups)*padded)
	for g := range groups {
		groups[g] = Bounds{radius[g*groupRows : min((g+1)*groupRows, rows)], gaps[g*padded:][:padded]}
	}
	return groups
}

// Forget readies b for other vectors, or for words or units unrelated to the last.
func (b Bounds) Forget() { clear(b.gaps) }

// Motion is how far each word has moved from one codebook to the next.
type Motion struct {
	perUnit float32
	drift   []uint16
}

// NewMotion compares two codebooks of one shape. scale is a typical distance from a vector to its
// word. It only sets the precision of the gaps, but must not change while Bounds remember any.
func NewMotion(from, to vec.Matrix, scale float64) Motion {
	const unitsPerScale = 1024
	m := Motion{float32(unitsPerScale / max(scale, math.Sqrt(tiny))), make([]uint16, roundUp(to.Rows(), gapsPerMask))}
	for j, drift := range Drifts(from, to) {
		m.drift[j] = m.unitsAbove(drift)
	}
	return m
}

// Drifts is how far each word has moved between two codebooks of one shape, rounded up.
func Drifts(from, to vec.Matrix) []float32 {
	require(from.Dim == to.Dim && len(from.Floats) == len(to.Floats), "codebooks of unequal shapes")
	drifts, dim := make([]float32, to.Rows()), to.Dim
	for j := range drifts {
		if a, b := from.Floats[j*dim:][:dim], to.Floats[j*dim:][:dim]; !slices.Equal(a, b) {
			drifts[j] = sqrt(use.squaredDistance(a, b)+tiny) * (1 + sumError(dim))
		}
	}
	return drifts
}

func (m Motion) unitsAbove(distance float32) uint16 {
	return uint16(min(math.Ceil(float64(distance)*float64(m.perUnit)*(1+4*epsilon)), math.MaxUint16))
}

// NearestBounded gives the words that Nearest gives, for the successive groups that make up x, and
// updates their bounds. m leads from the words of their last use to q's. It returns how many pairs
// of a vector and a word it scored.
func (q *Quantizer) NearestBounded(x Selection, word []int32, groups []Bounds, m Motion) (scored int) {
	padded, first := roundUp(q.words.Rows(), gapsPerMask), 0
	s := q.newSearch(x)
	defer s.release()
	s.gaps, s.merged, s.still = vec.Resized(s.gaps, padded), vec.Resized(s.merged, padded), vec.Resized(s.still, padded)
	s.list = vec.Resized(s.list, padded+tileWords) // padding to whole tiles must not reallocate
	s.closed = vec.Resized(s.closed, 2*padded/gapsPerMask)
	for _, b := range groups {
		require(first%PanelRows == 0 && first+len(b.radius) <= x.count && len(b.gaps) == padded && len(m.drift) == padded, "bounds of another shape")
		scored += s.searchGroup(first, word[first:][:len(b.radius)], b, m)
		first += len(b.radius)
	}
	require(first == x.count, "rows without bounds")
	return scored
}

// searchGroup searches the rows from first on that b describes.
func (s *search) searchGroup(first int, word []int32, b Bounds, m Motion) (scored int) {
	for lo := 0; lo < len(word); lo += PanelRows {
		hi := s.load(first+lo) - first
		copy(s.gaps, b.gaps)
		s.scoreUnbounded(b.radius[lo:hi], m)
		s.decide(s.list, word[lo:hi], false)
		s.renewBounds(b.radius[lo:hi], m)
		if lo == 0 {
			s.gaps, s.merged = s.merged, s.gaps
		} else {
			use.mergeGaps(s.merged, s.gaps)
		}
		scored += len(s.list) * (hi - lo)
	}
	copy(b.gaps, s.merged)
	return scored
}

// scoreUnbounded scores the words that the gaps cannot rule out, and lists them.
func (s *search) scoreUnbounded(radius []float32, m Motion) {
	first, second := s.closed[:len(s.closed)/2], s.closed[len(s.closed)/2:]
	s.list = s.list[:0]
	use.shrinkGaps(first, s.gaps, m.drift, 0)
	s.scoreClosed(first)
	require(len(s.list) > 0, "bounds that rule out every word")

	use.shrinkGaps(second, s.gaps, s.still, int(m.unitsAbove(largestRise(radius, s.radius[:]))))
	for i, done := range first {
		second[i] &^= done
	}
	s.scoreClosed(second)
}

// largestRise compares bits, which sort as positive floats do and need no branch. Between infinite radii it may be infinite.
func largestRise(from, to []float32) float32 {
	const infinity = 0x7f800000
	var rise int32
	for i, old := range from {
		rise = max(rise, int32(math.Float32bits(to[i]-old)))
	}
	return math.Float32frombits(uint32(min(rise, infinity)))
}

func (s *search) scoreClosed(closed []uint64) {
	list, first, k := s.list, len(s.list), len(s.screen.terms)
	for i, mask := range closed {
		for ; mask != 0; mask &= mask - 1 {
			list = append(list, int32(i*gapsPerMask+bits.TrailingZeros64(mask)))
		}
	}
	for len(list) > first && int(list[len(list)-1]) >= k {
		list = list[:len(list)-1]
	}
	if s.list = list; len(list) > first {
		s.score(wholeTiles(list[first:]), first)
	}
}

func (s *search) renewBounds(radius []float32, m Motion) {
	// The assembly's estimate of a root can be 1.5 · 2⁻¹² too high.
	understate := (1 - 0x1p-11) / s.screen.slack.grow
	use.measureGaps(s.gaps, s.scores, s.list, s.screen.terms, &s.floor, &s.radius, tiny, understate, m.perUnit)
	copy(radius, s.radius[:])
}
