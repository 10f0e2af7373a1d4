package distributed

import (
	"math"
	"slices"

	"gossipdex/internal/quantise"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// This file reads and checks the messages of a Task that come from a real network.

// Bounds on the numbers in a message. Shifts can put a word a little outside the data's own bounds.
const (
	maxCoordinate = 4 * vec.MaxMagnitude
	maxVectors    = 1 << 50
	maxError      = 1e60
	maxPasses     = 1 << 20
)

// MaxMessage implements gossip.Codec.
func (t *Task) MaxMessage() int {
	const rowExtras = 64 // a count, a distortion and so on
	return (t.maxWords() + 2*t.K) * (4*t.Dim + rowExtras)
}

// maxWords allows for a breath.
func (t *Task) maxWords() int { return 2 * t.K }

func (t *Task) decodeRows(d *wire.Decoder, rows int) []float32 {
	return d.Float32s(rows*t.Dim, -maxCoordinate, maxCoordinate)
}

func (t *Task) decodeRoundedRows(d *wire.Decoder, rows int) quantise.Blocks {
	return quantise.DecodeBlocks(d, rows*t.Dim, t.Dim, maxCoordinate)
}

func decodeProgress(d *wire.Decoder) kmeans.Progress {
	p := kmeans.Progress{
		Iteration: d.Int(maxPasses), Misses: d.Int(maxPasses), Swollen: d.Int(maxPasses), Polish: d.Int(maxPasses),
		Extra: d.Int(maxPasses), Gain: d.Float64(0, math.MaxFloat64), Error: d.Float64(0, math.MaxFloat64),
	}
	if d.Bool() {
		p.Haste = decodeHaste(d)
	}
	return p
}

func decodeHaste(d *wire.Decoder) kmeans.Haste {
	return kmeans.Haste{
		Sample: d.Int(maxVectors), Vectors: d.Int(maxVectors), Rehearsed: d.Int(maxPasses),
		Expected: d.Float64(0, math.MaxFloat64), IsLeaping: d.Bool(), IsPromising: d.Bool(),
	}
}

// DecodeState implements gossip.Codec.
func (t *Task) DecodeState(d *wire.Decoder) gossip.State {
	p := &State{Plan: kmeans.Plan{Progress: decodeProgress(d), BestPass: d.Int(maxPasses)}}
	best := d.Int(t.K)
	p.Best = kmeans.Cells{Count: d.Float64s(best, 0, maxVectors), Mean: t.decodeRows(d, best), Distortion: d.Float64s(best, 0, maxError)}
	p.Words = vec.Matrix{Dim: t.Dim, Floats: p.Best.Mean}
	p.Plan.Final = d.Bool()
	if !p.Plan.Final {
		p.Words.Floats = t.decodeRows(d, d.Int(t.maxWords()))
	}
	if p.IsLeaping {
		p.Previous = vec.Matrix{Dim: t.Dim, Floats: t.decodeRows(d, t.K)}
	}
	d.Require(t.isValid(p.Progress, p.Words.Rows(), best, p.BestPass), "the plan's parts do not agree")
	return p
}

// isValid reports whether kmeans.Rules can go on from a plan with so many words and best words.
func (t *Task) isValid(p kmeans.Progress, words, best, bestPass int) bool {
	hasBest := best == t.K && bestPass > 0
	hasNone := best == 0 && bestPass == 0 && p.Swollen == 0
	isGrowing := words > 0 && hasNone && p.Iteration == 0
	switch {
	case p.IsLeaping && words != t.K:
		return false
	case p.IsWarmingUp():
		return isGrowing && p.Sample <= p.Vectors
	}
	return isGrowing || (hasBest || hasNone) && (words == t.K || words > t.K && p.Swollen > 0)
}

func (t *Task) decodeMoves(d *wire.Decoder) moves {
	m := moves{from: make([]int32, d.Count(t.maxWords(), 1))}
	for i := range m.from {
		m.from[i] = int32(d.Int(t.maxWords() + t.K))
	}
	m.rounded = t.decodeRoundedRows(d, len(m.from))
	return m
}

// DecodeStep implements gossip.StepCodec.
func (t *Task) DecodeStep(d *wire.Decoder) gossip.Step {
	s := &step{task: t, Progress: decodeProgress(d), words: t.decodeMoves(d), best: t.decodeMoves(d)}
	s.count = d.Float64s(len(s.best.from), 0, maxVectors)
	s.distortion = d.Float64s(len(s.best.from), 0, maxError)
	return s
}

func (s *step) Follows(state gossip.State) bool {
	before := state.(*State)
	best, bestPass := len(before.Best.Count), before.BestPass
	if len(s.count) > 0 {
		best, bestPass = len(s.count), s.Iteration
	}
	isUnknown := func(from int32) bool { return int(from) >= before.Words.Rows()+len(before.Best.Count) }
	return s.task.isValid(s.Progress, len(s.words.from), best, bestPass) && (!s.IsLeaping || before.Words.Rows() == s.task.K) &&
		!slices.ContainsFunc(s.words.from, isUnknown) && !slices.ContainsFunc(s.best.from, isUnknown)
}

// DecodeReport implements gossip.Codec.
func (t *Task) DecodeReport(d *wire.Decoder) gossip.Report {
	r := &passReport{cells: make([]reportedCell, d.Count(t.maxWords(), t.Dim))}
	for i := range r.cells {
		r.cells[i] = reportedCell{d.Int(t.maxWords()), d.Int(maxVectors), d.Float64(0, maxError)}
	}
	r.Now = d.Float64(0, maxError)
	r.Then = d.Float64(0, maxError)
	r.stale = d.Int(maxVectors)
	r.isRounded = d.Bool()
	if r.isRounded {
		r.rounded = t.decodeRoundedRows(d, len(r.cells))
	} else {
		r.exact = t.decodeRows(d, len(r.cells))
	}
	return r
}

func (r *passReport) Fits(state gossip.State) bool {
	words := max(1, state.(*State).Words.Rows())
	return !slices.ContainsFunc(r.cells, func(c reportedCell) bool { return c.word >= words })
}
