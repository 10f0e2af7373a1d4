package kmeans

import (
	"math"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kernel/isa"
	"gossipdex/pkg/vec"
)

// pruning decides how a pass skips work: by bounds, by margins or not at all. It counts work rather than time, and affects only speed.
//
// Bounds pay when the words that they skip outweigh fetching the rows out of order. Where they do
// not, as on noise or while words leap about, they rest for twice as long after each attempt.
type pruning struct {
	k     int     // of the last pass; 0 before the first
	scale float64 // its root mean squared distance

	margins *margins

	bounds  *bounds
	grouped bool    // bounds describes the last pass
	spent   float64 // full scans' worth of scoring since the rows were grouped
	losses  int     // passes in a row that cost more than a full scan
	rest    int     // the length of the last rest
	resting int     // passes left of it
}

const (
	// minCellRows: with fewer vectors in a cell, a group spans too many cells to skip much.
	minCellRows = 32
	// maxLosses counts the pass that measures the first gaps, which always loses.
	maxLosses = 3
	// leapingGain: if the first move to the means takes this share off the error, so many vectors
	// change cell that groups made before it would scatter at once.
	leapingGain = 0.1
	// maxSpent: groups scatter as vectors change cell, and by now a fresh start costs little in proportion.
	maxSpent = 12
)

// scan brings word, which holds every row's word of the last pass, up to date.
func (p *pruning) scan(run runner, q *kernel.Quantizer, rows *kernel.Index, word []int32, words vec.Matrix) {
	k := words.Rows()
	switch {
	case k != p.k:
		*p = pruning{k: k}
	case mayGroup(rows, k):
		if p.readyBounds(rows, word, words) {
			p.bounds.scan(run, q, rows, word, words)
			return
		}
	case mayRemember(rows, words):
		if p.margins == nil {
			p.margins = newMargins(rows, words)
		}
		p.margins.scan(run, q, rows, word, words)
		return
	}
	run.eachTask(rows, func(lo, hi int) { q.Scan(rows.Range(lo, hi), word[lo:], nil, nil) })
}

// readyBounds groups the rows if that is due, or reports that bounds are resting.
func (p *pruning) readyBounds(rows *kernel.Index, word []int32, words vec.Matrix) bool {
	if p.grouped {
		p.review(rows)
	}
	if p.resting > 0 {
		p.resting--
		return false
	}
	if p.bounds == nil {
		p.bounds = newBounds(rows, words)
	}
	if !p.grouped {
		p.bounds.regroup(word, p.scale)
		p.grouped, p.spent, p.losses = true, 0, 0
	}
	return true
}

// review judges the last pass, which used bounds.
func (p *pruning) review(rows *kernel.Index) {
	p.spent += p.bounds.share
	if p.losses++; boundsPay(rows, p.k, p.bounds.share) {
		p.losses = 0
	}
	if p.losses == maxLosses {
		p.rest = max(maxLosses, 2*p.rest)
		p.resting = p.rest
	}
	p.grouped = p.resting == 0 && p.spent < maxSpent
}

// observe notes the outcome of a pass.
func (p *pruning) observe(rows *kernel.Index, cells Sparse, words vec.Matrix) {
	isFirst, distortion := p.scale == 0, total(cells.Distortion)
	p.scale = math.Sqrt(distortion / total(cells.Count))
	if !isFirst || !mayGroup(rows, p.k) {
		return
	}
	var gain float64
	for i, word := range cells.Word {
		gain += cells.Count[i] * float64(kernel.SquaredDistance(words.Row(int(word)), cells.Means().Row(i)))
	}
	if gain > leapingGain*distortion {
		p.resting = 1
	}
}

func mayGroup(rows *kernel.Index, k int) bool {
	return rows.Rows() >= minCellRows*k && boundsPay(rows, k, hopedShare(k))
}

// hopedShare is about the share of k words that bounds leave to score on SIFT descriptors.
func hopedShare(k int) float64 { return 5 / math.Sqrt(float64(k)) }

// boundsPay reports whether scoring this share of k words, with bounds, beats a full scan.
func boundsPay(rows *kernel.Index, k int, share float64) bool {
	// Rough nanoseconds for one vector.
	size := float64(rows.Shape().RowBytes())
	slowness := [...]float64{isa.Generic: 50, isa.AVX2: 3, isa.AVX512: 1, isa.NEON: 12, isa.DotProd: 3}[isa.Best()]
	score, gap, fetch := slowness*(size+24)/450, slowness*0.06, 10+size/96
	return fetch+share*float64(k)*(score+gap) < float64(k)*score
}
