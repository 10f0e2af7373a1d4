package kernel

import (
	"math"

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
	s := b.centres.newSearch(whole(x))
	defer s.release()
	s.screen = b.lowered(*s.screen, squaredRadius[:k])
	for lo := 0; lo < rows; lo += PanelRows {
		hi := s.load(lo)
		for lane, norm := range &s.norms {
			s.limit[lane] = tiny - norm*(1-2*s.screen.slack.perNorm)
		}
		for first := 0; first < k; first += slab {
			list := b.centres.all[first:min(first+slab, len(b.centres.all))]
			s.screen.score(s.scores, list, s.panel, &s.lowest, s.ahead)
			s.ahead = s.ahead.after(len(list), len(s.panel))
			s.pairs = s.pairs[:0]
			s.sift(list[:min(len(list), k-first)], hi-lo, 0)
			for _, p := range s.pairs {
				visit(lo+int(p.row), int(p.word))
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
