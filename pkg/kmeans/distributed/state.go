package distributed

import (
	"slices"
	"sync"
	"weak"

	"gossipdex/internal/linalg"
	"gossipdex/internal/quantise"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// State is a plan as nodes share it. Before the mean is known it has no words.
type State struct {
	kmeans.Plan
	step *step
	// Simulated nodes share a state, and so prepare its words only once.
	prepared    *kernel.Quantizer
	prepareOnce sync.Once
}

func (p *State) quantizer() *kernel.Quantizer {
	p.prepareOnce.Do(func() { p.prepared = kernel.NewQuantizer(p.Words) })
	return p.prepared
}

// Final implements gossip.State.
func (p *State) Final() bool { return p.Plan.Final }

// Step implements gossip.State.
func (p *State) Step() gossip.Step {
	if p.step == nil {
		return nil
	}
	return p.step
}

func (p *State) hasWords() bool { return p.Words.Rows() > 0 }

// Encode implements wire.Message.
func (p *State) Encode(e *wire.Encoder) {
	encodeProgress(e, p.Progress)
	e.Uint(uint64(p.BestPass))
	EncodeCells(e, p.Best)
	if !e.Bool(p.Plan.Final) {
		e.Uint(uint64(p.Words.Rows()))
		e.Float32s(p.Words.Floats...)
		e.Float32s(p.Previous.Floats...)
	}
}

func encodeProgress(e *wire.Encoder, p kmeans.Progress) {
	for _, n := range []int{p.Iteration, p.Misses, p.Swollen, p.Polish, p.Extra} {
		e.Uint(uint64(n))
	}
	e.Float64s(p.Gain, p.Error)
	if e.Bool(p.Haste != kmeans.Haste{}) {
		encodeHaste(e, p.Haste)
	}
}

func encodeHaste(e *wire.Encoder, h kmeans.Haste) {
	for _, n := range []int{h.Sample, h.Vectors, h.Rehearsed} {
		e.Uint(uint64(n))
	}
	e.Float64s(h.Expected)
	e.Bool(h.IsLeaping)
	e.Bool(h.IsPromising)
}

// EncodeCells writes cells in full.
func EncodeCells(e *wire.Encoder, c kmeans.Cells) {
	e.Uint(uint64(len(c.Count)))
	e.Float64s(c.Count...)
	e.Float32s(c.Mean...)
	e.Float64s(c.Distortion...)
}

// known returns row i of the plan's words, followed by its best ones.
func (p *State) known(i int) []float32 {
	if i < p.Words.Rows() {
		return p.Words.Row(i)
	}
	return p.Best.Means().Row(i - p.Words.Rows())
}

// moves gives words as short moves from those that the plan before knew.
type moves struct {
	from    []int32
	rounded quantise.Blocks
}

func newMoves(to vec.Matrix, before *State) moves {
	m := moves{make([]int32, to.Rows()), quantise.NewBlocks(len(to.Floats), to.Dim)}
	known := vec.Matrix{Dim: to.Dim, Floats: slices.Concat(before.Words.Floats, before.Best.Mean)}
	kernel.NewQuantizer(known).Nearest(to, m.from, nil)
	for word, from := range m.from {
		m.rounded.Append(to.Row(word), before.known(int(from)))
	}
	return m
}

func (m *moves) apply(before *State) []float32 {
	words := linalg.Zeros(len(m.from), before.Words.Dim)
	for word, from := range m.from {
		m.rounded.Restore(words.Row(word), before.known(int(from)), word, 1)
	}
	return words.Floats
}

func (m *moves) Encode(e *wire.Encoder) {
	e.Uint(uint64(len(m.from)))
	for _, from := range m.from {
		e.Uint(uint64(from))
	}
	m.rounded.Encode(e)
}

// step is a plan that is not final, for a node that holds the one before.
type step struct {
	task *Task
	kmeans.Progress
	words moves
	// The rest is empty unless the last pass gave a new best codebook.
	best              moves
	count, distortion []float64
	// applied spares simulated nodes, which share a step and the state before it, a copy each of the one after.
	applied *application
}

// application is weak, or each state would keep all earlier ones in memory.
type application struct {
	before weak.Pointer[State]
	after  *State
}

func (t *Task) newStep(before *State, next kmeans.Plan) *step {
	s := &step{task: t, Progress: next.Progress, words: newMoves(next.Words, before)}
	if next.BestPass != before.BestPass {
		s.best = newMoves(next.Best.Means(), before)
		s.count, s.distortion = next.Best.Count, next.Best.Distortion
	}
	return s
}

func (s *step) Encode(e *wire.Encoder) {
	encodeProgress(e, s.Progress)
	s.words.Encode(e)
	s.best.Encode(e)
	e.Float64s(s.count...)
	e.Float64s(s.distortion...)
}

func (s *step) Apply(state gossip.State) gossip.State {
	before := state.(*State)
	if s.applied != nil && s.applied.before.Value() == before {
		return s.applied.after
	}
	next := &State{Plan: before.Plan, step: s}
	next.Progress, next.Previous = s.Progress, vec.Matrix{}
	if s.IsLeaping {
		next.Previous = before.Words
	}
	next.Words.Floats = s.words.apply(before)
	if len(s.count) > 0 {
		next.Best = kmeans.Cells{Count: s.count, Mean: s.best.apply(before), Distortion: s.distortion}
		next.BestPass = s.Iteration
	}
	if s.applied == nil {
		s.applied = &application{weak.Make(before), next}
	}
	return next
}
