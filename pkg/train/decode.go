package train

import (
	"math"
	"slices"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// This file reads and checks the messages of a lloydTask that come from a real network.

// Bounds on the numbers in a message. Shifts can put a word a little outside the data's own bounds.
const (
	maxCoordinate = 4 * vec.MaxMagnitude
	maxVectors    = 1 << 50
	maxError      = 1e60
	maxPasses     = 1 << 20
)

// maxWords allows for a breath.
func (t *lloydTask) maxWords() int { return 2 * t.K }

func (t *lloydTask) decodeRows(d *wire.Decoder, rows int) []float32 {
	return d.Float32s(rows*t.dim, -maxCoordinate, maxCoordinate)
}

func (t *lloydTask) decodeNarrowRows(d *wire.Decoder, rows int) narrowRows {
	return narrowRows{d.Float32s(rows, 0, maxCoordinate/32), d.Raw(rows * t.dim)}
}

func decodeProgress(d *wire.Decoder) kmeans.Progress {
	return kmeans.Progress{
		Iteration: d.Int(maxPasses), Misses: d.Int(maxPasses), Swollen: d.Int(maxPasses), Polish: d.Int(maxPasses),
		Gain: d.Float64(0, math.MaxFloat64),
	}
}

func (t *lloydTask) DecodeState(d *wire.Decoder) gossip.State {
	p := &planState{Plan: kmeans.Plan{Progress: decodeProgress(d), BestPass: d.Int(maxPasses)}, withheld: d.Float64(0, 1)}
	best := d.Int(t.K)
	p.Best = kmeans.Cells{Count: d.Float64s(best, 0, maxVectors), Mean: t.decodeRows(d, best), Distortion: d.Float64s(best, 0, maxError)}
	p.Words = vec.Matrix{Dim: t.dim, Floats: p.Best.Mean}
	if p.Plan.Final = d.Bool(); !p.Plan.Final {
		p.Words.Floats = t.decodeRows(d, d.Int(t.maxWords()))
	}
	d.Require(p.withheld > 0 && p.Final() || t.isSound(p.Progress, p.Words.Rows(), best, p.BestPass), "the plan's parts do not agree")
	return p
}

// isSound reports whether kmeans.Rules can go on from a plan with so many words and best words.
func (t *lloydTask) isSound(p kmeans.Progress, words, best, bestPass int) bool {
	hasBest := best == t.K && bestPass > 0
	return (hasBest || best == 0 && bestPass == 0 && p.Swollen == 0) && (words == t.K || words > t.K && p.Swollen > 0)
}

func (t *lloydTask) decodeMoves(d *wire.Decoder) moves {
	m := moves{from: make([]int32, d.Count(t.maxWords(), 1))}
	for i := range m.from {
		m.from[i] = int32(d.Int(t.maxWords() + t.K))
	}
	m.narrowRows = t.decodeNarrowRows(d, len(m.from))
	return m
}

func (t *lloydTask) DecodeStep(d *wire.Decoder) gossip.Step {
	s := &planStep{task: t, Progress: decodeProgress(d), words: t.decodeMoves(d), best: t.decodeMoves(d)}
	s.count, s.distortion = d.Float64s(len(s.best.from), 0, maxVectors), d.Float64s(len(s.best.from), 0, maxError)
	return s
}

func (s *planStep) Follows(state gossip.State) bool {
	before := state.(*planState)
	best, bestPass := len(before.Best.Count), before.BestPass
	if len(s.count) > 0 {
		best, bestPass = len(s.count), s.Iteration
	}
	isUnknown := func(from int32) bool { return int(from) >= before.Words.Rows()+len(before.Best.Count) }
	return s.task.isSound(s.Progress, len(s.words.from), best, bestPass) &&
		!slices.ContainsFunc(s.words.from, isUnknown) && !slices.ContainsFunc(s.best.from, isUnknown)
}

func (t *lloydTask) DecodeReport(d *wire.Decoder) gossip.Report {
	if isPass := d.Bool(); !isPass {
		c := &candidates{make([]candidate, d.Count(t.sampleSize(), 4*t.dim))}
		for i := range c.list {
			c.list[i] = candidate{d.Float32(0, math.MaxFloat32), t.decodeRows(d, 1)}
		}
		return c
	}
	r := &passReport{cells: make([]reportedCell, d.Count(t.maxWords(), t.dim))}
	for i := range r.cells {
		r.cells[i] = reportedCell{d.Int(t.maxWords()), d.Int(maxVectors), d.Float64(0, maxError)}
	}
	r.now, r.then, r.withheld = d.Float64(0, maxError), d.Float64(0, maxError), d.Int(maxVectors)
	if isNarrow := d.Bool(); isNarrow {
		r.narrow = t.decodeNarrowRows(d, len(r.cells))
	} else {
		r.exact = t.decodeRows(d, len(r.cells))
	}
	return r
}

func (*candidates) Fits(state gossip.State) bool { return !state.(*planState).isSeeded() }

func (r *passReport) Fits(state gossip.State) bool {
	p := state.(*planState)
	return p.isSeeded() && !slices.ContainsFunc(r.cells, func(c reportedCell) bool { return c.word >= p.Words.Rows() })
}
