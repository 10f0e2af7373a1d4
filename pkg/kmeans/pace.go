package kmeans

import (
	"gossipdex/pkg/kernel"
)

// A pace is how patiently a run seeks the last gains.
type pace interface {
	// isSettled reports whether a descent is over.
	isSettled(d descent) bool
	// step returns the plan that goes on descending. p has the cells' means as its words.
	step(p Plan, d descent) Plan
	// leastGain is the share of the error that a breath must gain, to count as a success.
	leastGain() float64
	// moves is how many words the next breath should move, if any.
	moves(p Plan) int
	// need ranks the best codebook's cells by how much a split may gain.
	need(p Plan) []float64
	// polish is how many closing passes to allow.
	polish() int
}

// descent is what a pass says of the way down.
type descent struct {
	// from is the plan that was measured, and cells are what it gave, about their means.
	from  Plan
	cells Cells
	// error is about the words, and gain the share of it that moving them to the means removes.
	error, gain float64
}

// drop is the share by which the error about the means fell since the pass before, or else a guess at the next such fall.
func (d descent) drop() float64 {
	if d.from.Error == 0 {
		return d.gain / 2
	}
	return 1 - d.error*(1-d.gain)/(d.from.Error*(1-d.from.Gain))
}

// thorough is the pace of a small job: it stops only when gains fall below Tolerance, and breathes until it has missed a few times.
type thorough Rules

const (
	// maxMisses is how many breaths may gain nothing.
	maxMisses = 5
	// While each gain is over slowDecay times the last, words move overstep times as far as to their
	// means. Where that overshoots, gains fall by (overstep − 1)², which is less, and so it stops.
	overstep, slowDecay = 1.7, 0.55
	// roundingGain is more than means that travelled in 8 bits can seem to gain.
	roundingGain = 1e-3
)

func (t thorough) isSettled(d descent) bool {
	hasStalled := d.from.Error > 0 && d.error >= d.from.Error
	return t.Tolerance > 0 && (d.gain <= t.Tolerance || hasStalled && d.gain <= roundingGain)
}

func (t thorough) step(p Plan, d descent) Plan {
	if t.Shift && d.gain > slowDecay*d.from.Gain && d.gain < d.from.Gain {
		p.Words = p.Words.Clone()
		kernel.Blend(p.Words.Floats, d.from.Words.Floats, 1-overstep)
	}
	return p
}

func (t thorough) leastGain() float64 { return t.Tolerance }

func (t thorough) moves(p Plan) int {
	if p.Misses >= maxMisses {
		return 0
	}
	return max(1, t.K/wordsPerBreath>>p.Misses)
}

func (thorough) need(p Plan) []float64 { return p.Best.Distortion }

func (thorough) polish() int { return polishPasses }
