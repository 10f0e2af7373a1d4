package pca

import (
	"sync"
	"sync/atomic"

	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/internal/quantise"
	"gossipdex/internal/random"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

// Tasks returns a function that makes a node's task from its vectors.
func (r Rules) Tasks() func(vec.Blocks) gossip.Codec {
	first := sync.OnceValue(r.firstAxes)
	workspaces := make(chan *workspace, parallel.Workers())
	for range cap(workspaces) {
		workspaces <- new(workspace)
	}
	return func(data vec.Blocks) gossip.Codec {
		return &task{Rules: r, data: data, first: first, workspaces: workspaces}
	}
}

// firstAxes is a random Q, which is not orthonormal.
func (r Rules) firstAxes() vec.Matrix {
	q := linalg.Zeros(r.Width(), r.Dim)
	rng := random.New(r.Seed, "pca", 0)
	for i := range q.Floats {
		q.Floats[i] = rng.Float32() - 0.5
	}
	return q
}

type task struct {
	Rules
	data  vec.Blocks
	first func() vec.Matrix
	// workspaces is shared by the nodes of a simulation, so that its working memory does not grow with them.
	workspaces chan *workspace
	digest     atomic.Pointer[digest]
}

// state has no mean before the first round, and no axes before the second.
type state struct {
	iteration int
	isFinal   bool
	mean      []float32
	// vectors is the most that any round has rested on.
	vectors int
	// total and variances are those that the last round measured, and gain what it added to their sum.
	total, gain float32
	variances   []float32
	sent        quantise.Floats
	// axes is what sent stands for.
	axes vec.Matrix
	// wasRough tells of the last round, and mayBeRough of the coming one. They are not sent.
	wasRough, mayBeRough bool
}

func (s *state) Final() bool     { return s.isFinal }
func (*state) Step() gossip.Step { return nil }

func (t *task) Start() gossip.State { return &state{} }

// Reopen implements gossip.Reopener. New data moves the mean, so all is measured again.
func (t *task) Reopen(gossip.State) gossip.State { return t.Start() }

func (t *task) axesOf(s *state) vec.Matrix {
	if s.iteration == 0 {
		return t.first()
	}
	return s.axes
}

func (t *task) Decide(current gossip.State, reports []gossip.Report) gossip.State {
	s := current.(*state)
	count, total, average := combine(reports, new(workspace))
	switch {
	case count == 0 || total > MaxVariance:
		return &state{isFinal: true}
	case s.mean == nil:
		if t.Metric == search.Dot {
			clear(average)
		}
		return &state{mean: average, vectors: max(s.vectors, count), mayBeRough: t.suitsRoughRounds(count)}
	case count > s.vectors: // a node has joined, whose data the mean lacks
		return &state{vectors: count}
	}
	noise := noiseOf(reports)
	next := &state{iteration: s.iteration + 1, mean: s.mean, vectors: s.vectors, total: float32(total), wasRough: noise > 0}
	axes := vec.Matrix{Dim: t.Dim, Floats: average}
	if s.iteration > 0 { // the first Q is not orthonormal, so it measures nothing
		next.variances = t.advance(s.axes, axes)
		next.gain = float32(max(0, sum(next.variances)-sum(s.variances)))
		if t.isTooCoarse(noise, next.variances) {
			return &state{mean: s.mean, vectors: s.vectors}
		}
	}
	linalg.Orthonormalise(axes)
	next.mayBeRough = next.wasRough && t.staysRough(next, s)
	if s.iteration > 0 {
		hasSettled := t.Tolerance > 0 && t.mayEnd(next, s) && t.hasSettled(next, s.gain, t.Tolerance) && t.hasResolvedFaintAxes(axes, next, s)
		next.isFinal = hasSettled || next.iteration >= t.Iterations
	}
	if next.isFinal {
		axes = axes.Slice(0, t.Dims)
		t.tidy(axes, next, count)
	}
	next.sent = quantise.New(axes.Floats, t.isRounded(next))
	next.axes = vec.Matrix{Dim: t.Dim, Floats: next.sent.Values()}
	return next
}

// hasSettled reports whether the last gain was small, and so are all to come if they keep shrinking at
// its rate, which is slow where the variances are nearly equal.
func (t *task) hasSettled(s *state, gainBefore float32, tolerance float64) bool {
	const slowest = 0.95 // gains that do not shrink are noise
	kept := sum(s.variances)
	gain, rate := float64(s.gain), slowest
	if s.gain < gainBefore {
		rate = min(slowest, gain/float64(gainBefore))
	}
	isWhole := t.Width() == t.Dim || kept >= (1-tolerance)*float64(s.total)
	return isWhole || gain*max(1, rate/(1-rate)) <= tolerance*kept
}

// advance is steps 2 and 3, short of making the rows orthonormal. It turns the product into the next Q.
func (t *task) advance(q, product vec.Matrix) (variances []float32) {
	variances, rotation := linalg.Eigen(linalg.ParallelDots(product, q))
	if t.Width() == t.Dim { // Q spans everything, so its best axes are the answer
		copy(product.Floats, q.Floats)
	} else {
		linalg.AddScaled(product.Floats, q.Floats, -variances[len(variances)-1]/2)
	}
	linalg.Transform(rotation, product)
	return variances[:t.Dims]
}

func sum(values []float32) (total float64) {
	for _, v := range values {
		total += float64(v)
	}
	return total
}
