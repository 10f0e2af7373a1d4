package kernel

import (
	"math"
	"math/bits"

	"gossipdex/pkg/vec"
)

// Balls finds, at the speed of a Quantizer, which vectors may lie within a radius of which centres.
// It serves one goroutine at a time.
//
// In the terms of screen, a vector within r of a centre has s + n² ≤ (r + |c−ĉ|)² (1 + 2γ) + 8γn² + tiny.
// The first term is taken from each centre's scores, so that one limit for each vector is left.
type Balls struct {
	centres *Quantizer
	terms   []term
}

// NewBalls copies centres, of which there must be at least one.
func NewBalls(centres vec.Matrix) *Balls { return &Balls{centres: NewQuantizer(centres)} }

// Visit calls visit on every pair of a row of x and a centre whose squared distance is at most that
// centre's squaredRadius, and on a few other pairs. A radius may be infinite.
func (b *Balls) Visit(x vec.Matrix, squaredRadius []float32, visit func(row, centre int)) {
	// This many words' scores stay in the first-level cache.
	const slab = 16 * tileWords
	rows, k := x.Rows(), b.centres.words.Rows()
	if rows == 0 {
		return
	}
	s := b.centres.newSearch(x)
	defer s.release()
	s.screen = b.lowered(*s.screen, squaredRadius[:k])
	for lo := 0; lo < rows; lo += PanelRows {
		hi := min(lo+PanelRows, rows)
		s.load(x.Slice(lo, rows))
		s.expect(s.chunks[:0].With(&x, hi, min(hi+PanelRows, rows)))
		for lane, norm := range &s.norms {
			s.limit[lane] = tiny - norm*(1-2*s.screen.slack.perNorm)
		}
		for first := 0; first < k; first += slab {
			list := b.centres.all[first:min(first+slab, len(b.centres.all))]
			s.screen.score(s.scores, list, s.panel, &s.lowest, s.ahead)
			s.ahead = s.ahead[min(len(list), len(s.ahead)):]
			count, _ := use.sift(s.hits, &s.word, s.scores, list[:min(len(list), k-first)], &s.limit)
			for _, h := range s.hits[:count] {
				for lanes := h.lanes & (1<<(hi-lo) - 1); lanes != 0; lanes &= lanes - 1 {
					visit(lo+bits.TrailingZeros64(lanes), int(h.word))
				}
			}
		}
	}
}

// lowered returns a copy of a screen whose scores are less by each centre's bound. The bound is
// doubly generous, for the rounding that it adds to the sums itself.
func (b *Balls) lowered(s screen, squaredRadius []float32) *screen {
	b.terms = append(b.terms[:0], s.terms...)
	for j, square := range squaredRadius {
		t := &b.terms[j]
		reach := sqrt(max(0, square)) + t.rounding
		if bound := reach * reach * (1 + s.slack.perNorm); s.isBytes {
			t.bias -= bound
		} else {
			t.start = math.Float32bits(math.Float32frombits(t.start) - bound)
		}
	}
	s.terms = b.terms
	return &s
}
