package kmeans

import (
	"math"
	"math/rand/v2"

	"gossipdex/internal/random"
	"gossipdex/pkg/vec"
)

// Rules decide, from the cells of all the data alone, which words to try next and when to stop.
// They are the same wherever the cells were added up: on one machine, or across a network.
//
// A codebook of fewer than K words first grows, in passes that are not counted.
// Lloyd's iteration then runs until it gains less than Tolerance. Then, with Shift, the codebook
// "breathes" (after Fritzke, 2020): it splits the cells of greatest error, iterates a little,
// merges as many of the pairs that are cheapest to merge, and settles again. A breath that raises
// the error is undone, and the next moves fewer words. Shift also lengthens the steps of a slow descent.
type Rules struct {
	K int
	// Iterations caps the passes over the data, unless a run is resumed.
	Iterations int
	// Tolerance is the share of the error below which a gain counts as none; 0 runs to the cap.
	Tolerance float64
	Shift     bool
	// Hurry has a large job make only the passes that pay, if there is Shift and a Tolerance.
	Hurry bool
	Seed  uint64
}

// DefaultRules suit most data.
func DefaultRules(k int) Rules {
	return Rules{K: k, Iterations: 200, Tolerance: 1e-4, Shift: true, Hurry: true, Seed: 1}
}

const (
	// swollenPasses is how long the extra words of a breath may settle.
	swollenPasses = 4
	// breathPasses is the least that a breath needs, to be worth starting.
	breathPasses = swollenPasses + 4
	// hopeless is the number of passes, at the present gain, after which a breath is given up if it
	// would still trail the best codebook.
	hopeless = 20
	// wordsPerBreath is K over the number of words that the first breath moves.
	wordsPerBreath = 8
	// The closing passes stop at polishTolerance times the tolerance.
	polishPasses, polishTolerance = 10, 1e-3
)

// Plan is the state of a run between two passes. It is never changed in place.
type Plan struct {
	// Words is what the next pass measures. There are not K while it grows, and more during a breath.
	Words vec.Matrix
	// Previous is what the last pass measured, if IsLeaping.
	Previous vec.Matrix
	// Best is the best settled codebook, in its Mean; it is the outcome once Final.
	Best Cells
	// BestPass is the number, from 1, of the pass that gave Best; 0 if there is none.
	BestPass int
	Final    bool
	Progress
}

// Progress is the part of a Plan that every pass changes, beside the words.
type Progress struct {
	// Iteration counts the passes so far, and Misses the breaths that gained nothing.
	Iteration, Misses int
	// Swollen counts down the passes left with extra words, and Polish the closing ones.
	Swollen, Polish int
	// Extra is how many passes Resume has added to the cap.
	Extra int
	// Gain is what the last pass gained, as a share of the error.
	Gain float64
	// Error is that of the last pass, if the words only descended from it, and else 0.
	Error float64
	Haste
}

// Haste is the part of Progress that only a large job has.
type Haste struct {
	// During a warm-up, the next pass takes about Sample of the Vectors, and follows Rehearsed others.
	Sample, Vectors, Rehearsed int
	// Expected is the mean error on the last sample, until the first descent ends.
	Expected float64
	// IsLeaping says that the last step was a leap, and IsPromising that a breath should be tried whatever the cells say.
	IsLeaping, IsPromising bool
}

// Pass is what a plan's words give on some of the data.
type Pass struct {
	Cells
	Comparison
	// HasNewData says that the pass rests on vectors that Best does not, so that the search starts afresh.
	HasNewData bool
}

// Comparison has the errors, Now in a pass and Then in the one that gave Best, of the vectors that
// took part in both. So a breath is judged fairly even if nodes come and go.
type Comparison struct{ Now, Then float64 }

// Estimate is the pass that a plan would give on vectors that are known only by their cells under other
// words. The distortions must be about the means.
func (p Plan) Estimate(known Cells) Pass {
	pass := Pass{Cells: known.assignedTo(p.Words)}
	if p.BestPass > 0 {
		_, pass.Now = pass.Totals()
		_, pass.Then = known.assignedTo(p.Best.Means()).Totals()
	}
	return pass
}

// Resume returns a plan that goes on from a final one, for new data. It may make the passes that are left
// under the cap, or so many if that is more.
func (r Rules) Resume(final Plan, passes int) Plan {
	extra := max(final.Extra, final.Iteration+passes-r.Iterations)
	return Plan{Words: final.Words, Progress: Progress{Iteration: final.Iteration, Extra: extra}}
}

func (r Rules) passesLeft(p Plan) int { return r.Iterations + p.Extra - p.Iteration }

// Next returns the plan that follows p, given its pass over all the data. It uses up the pass.
func (r Rules) Next(p Plan, pass Pass) Plan {
	if p.IsWarmingUp() {
		return r.rehearse(p, pass.Cells)
	}
	if size := p.Words.Rows(); size != r.K && p.Iteration == 0 {
		pass.Recentre(p.Words)
		return Plan{Words: resize(pass.Cells, NextSize(size, r.K), random.New(r.Seed, "growth", size))}
	}
	count, distortion := pass.Totals()
	pace := r.paceFor(count, p.Words.Dim)
	d := descent{from: p, error: distortion}
	d.gain = pass.Recentre(p.Words) / max(distortion, math.SmallestNonzeroFloat64)
	if r.mustRegrow(p, pass.Cells) {
		return Plan{Words: pass.Means().Slice(0, 1)}
	}
	if pass.HasNewData {
		p = Plan{Progress: Progress{Iteration: p.Iteration, Extra: p.Extra}}
		pass = Pass{Cells: MergeDown(pass.Cells, r.K)}
		d.from = p
	}
	d.cells = pass.Cells
	rng := random.New(r.Seed, "shift", p.Iteration)
	p = p.after(d, count)
	isLast := r.passesLeft(p) <= 0

	switch {
	case p.Swollen > 0 && isLast:
		return p.finish()
	case p.Swollen > 0:
		p.Swollen--
		if p.Swollen == 0 || pace.isSettled(d) {
			p.Swollen, p.Words = 0, MergeDown(pass.Cells, r.K).Means()
		}
		return p
	case p.Polish > 0:
		p.Polish--
		if p.Polish == 0 || isLast || p.Gain <= r.Tolerance*polishTolerance {
			p.Best, p.BestPass = pass.Cells, p.Iteration // it descends from Best, on the data that is there now
			return p.finish()
		}
	case isLast:
		return p.judge(pass, pace).finish()
	default:
		if refilled, changed := Refill(pass.Cells, rng); changed {
			p.Words = refilled
			return p
		}
		if isHopeless := pass.Now*(1-hopeless*p.Gain) > pass.Then; isHopeless || pace.isSettled(d) {
			return r.breathe(p.judge(pass, pace), pace, rng)
		}
	}
	p.Error = distortion
	return pace.step(p, d)
}

// after counts a pass over so many vectors, and moves the words to its means.
func (p Plan) after(d descent, vectors float64) Plan {
	p.IsPromising = p.IsPromising || p.isSurprisedBy(d, vectors)
	p.Iteration++
	p.Gain, p.Error = d.gain, 0
	p.Words, p.Previous, p.IsLeaping = d.cells.Means(), vec.Matrix{}, false
	return p
}

// breathe starts the next breath from the best codebook, or else the closing passes.
func (r Rules) breathe(p Plan, pace pace, rng *rand.Rand) Plan {
	if _, distortion := p.Best.Totals(); !r.Shift || r.K == 1 || distortion == 0 {
		return p.finish()
	}
	switch moves := pace.moves(p); {
	case moves > 0 && r.passesLeft(p) >= breathPasses:
		p.Words, p.Swollen = swell(p.Best, pace.need(p), moves, rng), swollenPasses
	case pace.polish() > 0:
		p.Words, p.Polish = p.Best.Means(), pace.polish()
	default:
		return p.finish()
	}
	return p
}

// judge keeps the codebook that a pass gave if it is the first or the best.
func (p Plan) judge(pass Pass, pace pace) Plan {
	p.Expected = 0
	if p.BestPass > 0 {
		p.IsPromising = pass.Now < pass.Then*(1-pace.leastGain())
		if !p.IsPromising {
			p.Misses++
		}
	}
	if p.BestPass == 0 || pass.Now < pass.Then {
		p.Best, p.BestPass = pass.Cells, p.Iteration
	}
	return p
}

func (p Plan) finish() Plan {
	p.Words, p.Final = p.Best.Means(), true
	return p
}
