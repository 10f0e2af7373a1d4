package kmeans

import (
	"gossipdex/pkg/random"
	"gossipdex/pkg/vec"
)

// Rules decide, from the cells of all the data alone, which words to try next and when to stop.
// They are the same wherever the cells were added up: on one machine, or across a network.
//
// Lloyd's iteration runs until it gains less than Tolerance. Then, with Shift, the codebook
// "breathes" (after Fritzke, 2020): it splits the cells of greatest error, iterates a little,
// merges as many of the pairs that are cheapest to merge, and settles again. A breath that raises
// the error is undone, and the next moves fewer words.
type Rules struct {
	K int
	// Iterations caps the passes over the data.
	Iterations int
	// Tolerance is the share of the error below which a gain counts as none; 0 runs to the cap.
	Tolerance float64
	Shift     bool
	Seed      uint64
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
	// maxMisses is how many breaths may gain nothing.
	maxMisses = 5
)

// Plan is the state of a run between two passes. It is never changed in place.
type Plan struct {
	// Words is what the next pass measures. During a breath there are more than K.
	Words vec.Matrix
	// Iteration counts the passes so far.
	Iteration int
	// Best is the best settled codebook, in its Mean; it is the outcome once Final.
	Best  Cells
	Final bool
	// BestPass is the Iteration of the plan whose pass gave Best, plus one; 0 if there is none.
	BestPass int
	// Swollen counts down the passes left with extra words, and Misses counts breaths that failed.
	Swollen, Misses int
}

// Pass is what a plan's words give on some of the data.
type Pass struct {
	Cells
	// Now and Then are the errors, in this pass and in the one that gave Best, of the vectors that
	// took part in both. So a breath is judged fairly even if nodes come and go.
	Now, Then float64
}

// Follower makes the passes of a run over one node's vectors.
type Follower struct {
	shard      *Shard
	last, best passError
}

type passError struct {
	pass  int // as Plan.BestPass
	error float64
}

// NewFollower keeps data, without copying it.
func NewFollower(data vec.Blocks) *Follower { return &Follower{shard: NewShard(data)} }

// Measure makes the pass that a plan asks for, reusing the memory of spare.
func (f *Follower) Measure(p Plan, spare Cells) Pass {
	if f.last.pass == p.BestPass {
		f.best = f.last
	}
	pass := Pass{Cells: spare}
	f.shard.AssignInto(&pass.Cells, p.Words)
	_, distortion := pass.Totals()
	f.last = passError{p.Iteration + 1, distortion}
	if p.BestPass > 0 && f.best.pass == p.BestPass {
		pass.Now, pass.Then = distortion, f.best.error
	}
	return pass
}

// Next returns the plan that follows p, given its pass over all the data. It uses up the pass.
func (r Rules) Next(p Plan, pass Pass) Plan {
	_, distortion := pass.Totals()
	gain := pass.Recentre(p.Words)
	settled := r.Tolerance > 0 && gain <= r.Tolerance*distortion
	rng := random.New(r.Seed, "shift", p.Iteration)
	p.Iteration++
	p.Words = pass.Means()
	isLast := p.Iteration >= r.Iterations

	if p.Swollen > 0 {
		if p.Swollen--; isLast {
			return p.finish()
		}
		if p.Swollen == 0 || settled {
			p.Swollen, p.Words = 0, MergeDown(pass.Cells, r.K).Means()
		}
		return p
	}
	if !isLast {
		if refilled, changed := refill(pass.Cells, rng); changed {
			p.Words = refilled
			return p
		}
		isHopeless := pass.Now*(1-hopeless*gain/distortion) > pass.Then
		if !settled && !isHopeless {
			return p
		}
	}
	p = r.judge(p, pass)
	if !r.Shift || r.K == 1 || distortion == 0 || p.Misses >= maxMisses || p.Iteration+breathPasses > r.Iterations {
		return p.finish()
	}
	p.Words, p.Swollen = swell(p.Best, max(1, r.K/wordsPerBreath>>p.Misses), rng), swollenPasses
	return p
}

// judge keeps the codebook that a pass gave if it is the first or the best.
func (r Rules) judge(p Plan, pass Pass) Plan {
	isFirst := p.BestPass == 0
	if !isFirst && pass.Now >= pass.Then*(1-r.Tolerance) {
		p.Misses++
	}
	if isFirst || pass.Now < pass.Then {
		p.Best, p.BestPass = pass.Cells, p.Iteration
	}
	return p
}

func (p Plan) finish() Plan {
	p.Words, p.Final = p.Best.Means(), true
	return p
}
