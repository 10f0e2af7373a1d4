package kmeans

import (
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// margins skips whole vectors, by Hamerly's bound (SDM 2010). It serves small codebooks, where
// fetching a vector costs about as much as scoring it. A vector's margin is how much farther
// every other word is than its own. When the words move, it shrinks by at most
//
//	its own word's drift + the largest drift of any other,
//
// and while some is left, the vector keeps its word.
//
// That pays only once most vectors keep a margin. Until they do, each task measures margins for
// just its first panel, as a probe.
type margins struct {
	margin []float32
	inUse  []bool     // for each task: all its margins hold, and not only the probe's
	words  vec.Matrix // those of the last scan
}

// The shares of unsure vectors at which a task starts and stops using margins. A probe's are
// all fresh, and so look better than a task's will.
const (
	startShare = 0.35
	stopShare  = 0.7
)

func newMargins(rows *rowIndex, words vec.Matrix) *margins {
	return &margins{make([]float32, rows.count), make([]bool, vec.CeilDiv(rows.count, taskRows)), cloneWords(words)}
}

func cloneWords(words vec.Matrix) vec.Matrix {
	return vec.Matrix{Dim: words.Dim, Floats: words.AppendFloats(nil)}
}

// losses is the most that a margin shrinks in each cell on the way to words.
func (m *margins) losses(words vec.Matrix) []float32 {
	drift := kernel.Drifts(m.words, words)
	var largest, second float32
	for _, d := range drift {
		largest, second = max(largest, d), max(second, min(largest, d))
	}
	for j, d := range drift {
		if drift[j] = d + largest; d == largest {
			drift[j] = d + second
		}
	}
	return drift
}

// scan brings word, which holds every row's word of the last scan, up to date.
func (m *margins) scan(run runner, q *kernel.Quantizer, rows *rowIndex, word []int32, words vec.Matrix) {
	losses := m.losses(words)
	run.each(len(m.inUse), func(task int) {
		g := gatherers.Get().(*gatherer)
		defer gatherers.Put(g)
		lo, hi := task*taskRows, min((task+1)*taskRows, rows.count)
		g.room = vec.Resized(g.room, hi-lo)
		wasInUse, measured := m.inUse[task], min(lo+kernel.PanelRows, hi)
		known, enough := measured, startShare
		if wasInUse {
			known, enough = hi, stopShare
		}
		unsure := shrink(g.room, m.margin[lo:known], word[lo:known], losses, int32(lo))
		if m.inUse[task] = float64(len(unsure)) < enough*float64(known-lo); m.inUse[task] {
			if wasInUse {
				m.scanPicked(g, q, rows, word, unsure)
				return
			}
			measured = hi
		}
		for at, x := range rows.runs(g, lo, measured) {
			q.NearestWithMargins(x, word[at:], m.margin[at:], nil)
		}
		for at, x := range rows.runs(g, measured, hi) {
			q.Nearest(x, word[at:], nil)
		}
	})
	copy(m.words.Floats, words.Floats)
}

// shrink takes the losses from the margins of the rows from first on, and lists in room those left with none.
func shrink(room []int32, margin []float32, word []int32, losses []float32, first int32) []int32 {
	// Rounding must never leave a margin too wide.
	const roundDown = 1 - 0x1p-22
	n := 0
	for i, j := range word[:len(margin)] {
		left := margin[i]*roundDown - losses[j]
		margin[i], room[n] = left, first+int32(i)
		n += 1 - bit(left > 0)
	}
	return room[:n]
}

func (m *margins) scanPicked(g *gatherer, q *kernel.Quantizer, rows *rowIndex, word, picked []int32) {
	var found [kernel.PanelRows]int32
	var margin [kernel.PanelRows]float32
	for i := range vec.CeilDiv(len(picked), len(found)) {
		panel := piece(picked, i, len(found))
		q.NearestWithMargins(g.gather(rows, panel), found[:], margin[:], g.addresses(rows, piece(picked, i+1, len(found))))
		for n, row := range panel {
			word[row], m.margin[row] = found[n], margin[n]
		}
	}
}
