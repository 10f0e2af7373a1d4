package kmeans

import (
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/pages"
	"gossipdex/pkg/vec"
)

// Cells describes the vectors nearest to each word of a codebook.
type Cells struct {
	Count      []float64
	Mean       []float32 // a row for each cell; an empty cell holds its word
	Distortion []float64 // the sum of squared distances from the cell's vectors to the word given
}

// Reset gives c an empty cell for each word.
func (c *Cells) Reset(words vec.Matrix) {
	c.Count, c.Distortion = vec.Resized(c.Count, words.Rows()), vec.Resized(c.Distortion, words.Rows())
	clear(c.Count)
	clear(c.Distortion)
	c.Mean = append(c.Mean[:0], words.Floats...)
}

// tally keeps each cell's moments about an origin a, and revises them only for the vectors that
// changed cell. From n, S = Σ(x-a) and Q = Σ|x-a|²,
//
//	mean = a + S/n,  and the distortion about c is  Q - 2 (c-a)·S + n |c-a|².
//
// Bytes have a = 0 and exact sums. For floats, a is the cell's first vector, so that data far from
// zero loses nothing; and each cell takes its vectors in the order of their rows, whatever the threads.
type tally struct {
	cells   []moments
	sums    []float64 // S for each cell; arbitrary where n = 0
	zeros   []float32
	counted []int32 // the cell that holds each row, or nowhere; empty before the first update
}

type moments struct {
	count    float64
	squares  float64   // Q
	turnover float64   // Q as it would be if leaving added to it
	origin   []float32 // shares the data's memory
}

const (
	nowhere = -1
	// A cell is summed afresh once its rounding errors, which follow turnover, could show in a float32.
	maxTurnover = 1 << 24
)

// forget empties t, and lets go of the data.
func (t *tally) forget() {
	clear(t.cells)
	t.counted = t.counted[:0]
}

// update moves each row to the cell of its word, and fills in the cells of out, which start empty.
func (t *tally) update(run runner, out Cells, rows *rowIndex, word []int32, words vec.Matrix) {
	k := words.Rows()
	if len(t.counted) == 0 || len(t.cells) != k {
		t.start(rows.count, words)
	}
	parts := min(int(run), k)
	run.each(parts, func(part int) {
		own := cellRange{t, rows, int32(part * k / parts), int32((part + 1) * k / parts)}
		own.move(word)
		own.describe(out, word, words)
	})
	copy(t.counted, word)
}

func (t *tally) start(rows int, words vec.Matrix) {
	t.forget()
	t.cells = vec.Resized(t.cells, words.Rows())
	t.sums = vec.Resized(t.sums, len(words.Floats))
	t.zeros = vec.Resized(t.zeros, words.Dim)
	t.counted = vec.Resized(t.counted, rows)
	for i := range t.counted {
		t.counted[i] = nowhere
	}
}

// cellRange is the cells from lo up to hi, which one goroutine revises.
type cellRange struct {
	*tally
	rows   *rowIndex
	lo, hi int32
}

func (c *cellRange) has(cell int32) bool { return uint32(cell-c.lo) < uint32(c.hi-c.lo) }

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// move revises the cells for the rows that entered or left them.
func (c *cellRange) move(word []int32) {
	// Rows are picked without branches and in batches, so that they can be fetched ahead of their use.
	var batch [4096]int32
	for lo := 0; lo < len(word); lo += len(batch) {
		hi := min(lo+len(batch), len(word))
		changed, own := differences(batch[:], c.counted[lo:hi], word[lo:hi]), 0
		for _, i := range changed {
			i += int32(lo)
			batch[own] = i
			own += bit(c.has(c.counted[i])) | bit(c.has(word[i]))
		}
		c.moveRows(batch[:own], word)
		pages.Trim()
	}
}

// differences lists, in room, the indexes at which a and b differ.
func differences(room, a, b []int32) []int32 {
	n := 0
	for i, v := range b[:len(a)] {
		room[n] = int32(i)
		n += bit(a[i] != v)
	}
	return room[:n]
}

func (c *cellRange) moveRows(batch, word []int32) {
	const lookAhead = 12
	for n, i := range batch {
		if n+lookAhead < len(batch) {
			block, at := c.rows.locate(int(batch[n+lookAhead]))
			kernel.Prefetch(block, at)
		}
		if from := c.counted[i]; c.has(from) {
			c.add(int(from), int(i), -1)
		}
		if to := word[i]; c.has(to) {
			c.add(int(to), int(i), +1)
		}
	}
}

// add puts a row into a cell, or with sign -1 takes it out.
func (c *cellRange) add(cell, row int, sign float64) {
	block, at := c.rows.locate(row)
	dim := block.Dim
	m, sum := &c.cells[cell], c.sums[cell*dim:][:dim]
	if m.count == 0 {
		clear(sum)
		if *m = (moments{origin: c.zeros}); !c.rows.isBytes() {
			m.origin = block.Floats[at*dim:][:dim]
		}
	}
	m.count += sign
	if c.rows.isBytes() {
		m.squares += sign * kernel.AddByteMoments(sum, block.Bytes[at*dim:][:dim], sign)
		return
	}
	squares := kernel.AddMoments(sum, block.Floats[at*dim:][:dim], m.origin, sign)
	m.squares += sign * squares
	m.turnover += squares
}

func (c *cellRange) describe(out Cells, word []int32, words vec.Matrix) {
	var stale []bool
	for j := int(c.lo); j < int(c.hi); j++ {
		c.describeCell(out, j, words)
		if m := &c.cells[j]; m.count > 0 && m.turnover > maxTurnover*min(m.squares, out.Distortion[j]) {
			if stale == nil {
				stale = make([]bool, len(c.cells))
			}
			stale[j], m.count = true, 0
		}
	}
	if stale == nil {
		return
	}
	for i, j := range word {
		if stale[j] {
			c.add(int(j), i, +1)
		}
	}
	for j := int(c.lo); j < int(c.hi); j++ {
		c.describeCell(out, j, words)
	}
}

func (c *cellRange) describeCell(out Cells, j int, words vec.Matrix) {
	if m := &c.cells[j]; m.count > 0 {
		lo, hi := j*words.Dim, (j+1)*words.Dim
		extra := kernel.FinishMoments(out.Mean[lo:hi], c.sums[lo:hi], m.origin, words.Floats[lo:hi], m.count)
		out.Count[j], out.Distortion[j] = m.count, max(0, m.squares+extra)
	}
}
