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
	credit []int8     // for each task; while it is positive, all its margins hold, and not only the probe's
	words  vec.Matrix // those of the last scan
}

// The shares of unsure vectors at which a task starts and stops using margins. A probe's are
// all fresh, and so look better than a task's will.
const (
	startShare = 0.5
	stopShare  = 0.75
)

// fullCredit is how many bad passes in a row stop a task, as one leap of a word says little of the next pass.
const fullCredit = 2

func newMargins(rows *kernel.Index, words vec.Matrix) *margins {
	return &margins{make([]float32, rows.Rows()), make([]int8, vec.CeilDiv(rows.Rows(), taskRows)), cloneWords(words)}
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
func (m *margins) scan(run runner, q *kernel.Quantizer, rows *kernel.Index, word []int32, words vec.Matrix) {
	losses := m.losses(words)
	run.eachTask(rows, func(lo, hi int) {
		f := spareFindings.Get().(*findings)
		defer spareFindings.Put(f)
		credit, measured := &m.credit[lo/taskRows], min(lo+kernel.PanelRows, hi)
		wasInUse, known, enough := *credit > 0, measured, startShare
		if wasInUse {
			known, enough = hi, stopShare
		}
		f.picked = kernel.ShrinkMargins(vec.Resized(f.picked, hi-lo), m.margin[lo:known], word[lo:known], losses, int32(lo))
		switch {
		case float64(len(f.picked)) >= enough*float64(known-lo):
			*credit = max(0, *credit-1)
		case wasInUse:
			*credit = fullCredit
			m.scanPicked(f, q, rows, word)
			return
		default:
			*credit = fullCredit
		}
		if *credit > 0 {
			measured = hi
		}
		q.Scan(rows.Range(lo, measured), word[lo:], nil, m.margin[lo:])
		q.Scan(rows.Range(measured, hi), word[measured:], nil, nil)
	})
	copy(m.words.Floats, words.Floats)
}

func (m *margins) scanPicked(f *findings, q *kernel.Quantizer, rows *kernel.Index, word []int32) {
	f.word, f.margin = vec.Resized(f.word, len(f.picked)), vec.Resized(f.margin, len(f.picked))
	q.Scan(rows.Pick(f.picked), f.word, nil, f.margin)
	for n, row := range f.picked {
		word[row], m.margin[row] = f.word[n], f.margin[n]
	}
}
