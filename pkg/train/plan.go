package train

import (
	"slices"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// planState is a plan as nodes share it. Before seeding it has no words.
type planState struct {
	kmeans.Plan
	step *planStep
	// withheld is the share of the vectors that MinCell kept back, if that ended the run.
	withheld float64
}

func (p *planState) Final() bool { return p.Plan.Final }

func (p *planState) Step() gossip.Step {
	if p.step == nil {
		return nil
	}
	return p.step
}

func (p *planState) isSeeded() bool { return p.Words.Rows() > 0 }

func (p *planState) Encode(e *wire.Encoder) {
	encodeProgress(e, p.Progress)
	e.Uint(uint64(p.BestPass))
	e.Float64s(p.withheld)
	encodeCells(e, p.Best)
	if !e.Bool(p.Plan.Final) {
		e.Uint(uint64(p.Words.Rows()))
		e.Float32s(p.Words.Floats...)
	}
}

func encodeProgress(e *wire.Encoder, p kmeans.Progress) {
	for _, n := range []int{p.Iteration, p.Misses, p.Swollen, p.Polish} {
		e.Uint(uint64(n))
	}
	e.Float64s(p.Gain)
}

func encodeCells(e *wire.Encoder, c kmeans.Cells) {
	e.Uint(uint64(len(c.Count)))
	e.Float64s(c.Count...)
	e.Float32s(c.Mean...)
	e.Float64s(c.Distortion...)
}

// known returns row i of the plan's words, followed by its best ones.
func (p *planState) known(i int) []float32 {
	dim := p.Words.Dim
	if i < p.Words.Rows() {
		return p.Words.Floats[i*dim:][:dim]
	}
	return p.Best.Mean[(i-p.Words.Rows())*dim:][:dim]
}

// moves gives words as short moves from those that the plan before knew.
type moves struct {
	from []int32
	narrowRows
}

func newMoves(to vec.Matrix, before *planState) moves {
	m := moves{make([]int32, to.Rows()), newNarrowRows(to.Rows(), to.Dim)}
	known := vec.Matrix{Dim: to.Dim, Floats: slices.Concat(before.Words.Floats, before.Best.Mean)}
	kernel.NewQuantizer(known).Nearest(to, m.from, nil)
	for word, from := range m.from {
		m.add(to.Slice(word, word+1).Floats, before.known(int(from)))
	}
	return m
}

func (m *moves) apply(before *planState) []float32 {
	dim := before.Words.Dim
	words := make([]float32, len(m.from)*dim)
	for word, from := range m.from {
		m.restore(words[word*dim:][:dim], word, before.known(int(from)))
	}
	return words
}

func (m *moves) Encode(e *wire.Encoder) {
	e.Uint(uint64(len(m.from)))
	for _, from := range m.from {
		e.Uint(uint64(from))
	}
	m.narrowRows.Encode(e)
}

// planStep is a plan that is not final, for a node that holds the one before.
type planStep struct {
	task *lloydTask
	kmeans.Progress
	words moves
	// The rest is empty unless the last pass gave a new best codebook.
	best              moves
	count, distortion []float64
}

func (t *lloydTask) newStep(before *planState, next kmeans.Plan) *planStep {
	s := &planStep{task: t, Progress: next.Progress, words: newMoves(next.Words, before)}
	if next.BestPass != before.BestPass {
		s.best, s.count, s.distortion = newMoves(next.Best.Means(), before), next.Best.Count, next.Best.Distortion
	}
	return s
}

func (s *planStep) Encode(e *wire.Encoder) {
	encodeProgress(e, s.Progress)
	s.words.Encode(e)
	s.best.Encode(e)
	e.Float64s(s.count...)
	e.Float64s(s.distortion...)
}

func (s *planStep) Apply(state gossip.State) gossip.State {
	before := state.(*planState)
	next := &planState{Plan: before.Plan, step: s}
	next.Progress, next.Words.Floats = s.Progress, s.words.apply(before)
	if len(s.count) > 0 {
		next.Best, next.BestPass = kmeans.Cells{Count: s.count, Mean: s.best.apply(before), Distortion: s.distortion}, s.Iteration
	}
	return next
}
