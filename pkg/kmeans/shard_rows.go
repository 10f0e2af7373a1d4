package kmeans

import (
	"iter"
	"sync"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// rowIndex finds vectors by number, in constant time, among blocks of any sizes.
type rowIndex struct {
	blocks  vec.Blocks // none is empty
	starts  []int      // each block's first row, and then count
	blockAt []int32    // the block of every signpostRows-th row
	count   int
}

const signpostRows = 256

func newRowIndex(data vec.Blocks) rowIndex {
	r := rowIndex{starts: []int{0}}
	for _, block := range data {
		if block.Rows() == 0 {
			continue
		}
		r.count += block.Rows()
		for len(r.blockAt)*signpostRows < r.count {
			r.blockAt = append(r.blockAt, int32(len(r.blocks)))
		}
		r.blocks, r.starts = append(r.blocks, block), append(r.starts, r.count)
	}
	return r
}

func (r *rowIndex) dim() int { return r.blocks[0].Dim }

func (r *rowIndex) isBytes() bool { return r.blocks[0].Floats == nil }

func (r *rowIndex) rowBytes() int {
	if r.isBytes() {
		return r.dim()
	}
	return 4 * r.dim()
}

func (r *rowIndex) bytes() int { return r.count * r.rowBytes() }

// locate returns the block that holds row i, and the row's number in it.
func (r *rowIndex) locate(i int) (*vec.Matrix, int) {
	b := r.blockAt[uint(i)/signpostRows]
	for i >= r.starts[b+1] {
		b++
	}
	return &r.blocks[b], i - r.starts[b]
}

// gatherer copies scattered rows into one matrix.
type gatherer struct {
	bytes  []uint8
	floats []float32
	ahead  kernel.Ahead
	room   []int32 // scratch for its user
}

var gatherers = sync.Pool{New: func() any { return new(gatherer) }}

// gather returns the given rows, in memory that its next call reuses.
func (g *gatherer) gather(r *rowIndex, rows []int32) vec.Matrix {
	dim := r.dim()
	if r.isBytes() {
		g.bytes = vec.Resized(g.bytes, len(rows)*dim)
		for n, i := range rows {
			block, at := r.locate(int(i))
			copy(g.bytes[n*dim:], block.Bytes[at*dim:][:dim])
		}
		return vec.Matrix{Dim: dim, Bytes: g.bytes}
	}
	g.floats = vec.Resized(g.floats, len(rows)*dim)
	for n, i := range rows {
		block, at := r.locate(int(i))
		copy(g.floats[n*dim:], block.Floats[at*dim:][:dim])
	}
	return vec.Matrix{Dim: dim, Floats: g.floats}
}

// addresses says where the given rows are, in memory that its next call reuses.
func (g *gatherer) addresses(r *rowIndex, rows []int32) kernel.Ahead {
	ahead := g.ahead[:0]
	for _, i := range rows {
		block, at := r.locate(int(i))
		ahead = ahead.With(block, at, at+1)
	}
	g.ahead = ahead
	return ahead
}

// taskRows is how many rows a goroutine takes at a time.
const taskRows = 64 * kernel.PanelRows

// scan writes every row's nearest word and, unless distance is nil, its squared distance.
func (r *rowIndex) scan(run runner, q *kernel.Quantizer, word []int32, distance []float32) {
	run.each(vec.CeilDiv(r.count, taskRows), func(task int) {
		g := gatherers.Get().(*gatherer)
		defer gatherers.Put(g)
		for at, x := range r.runs(g, task*taskRows, min((task+1)*taskRows, r.count)) {
			if distance == nil {
				q.Nearest(x, word[at:], nil)
			} else {
				q.Nearest(x, word[at:], distance[at:])
			}
		}
	})
}

// runs yields the rows from lo up to hi as matrices, each with the number of its first row.
func (r *rowIndex) runs(g *gatherer, lo, hi int) iter.Seq2[int, vec.Matrix] {
	return func(yield func(int, vec.Matrix) bool) {
		for at := lo; at < hi; {
			x := r.wholePanels(g, at, hi)
			if !yield(at, x) {
				return
			}
			at += x.Rows()
		}
	}
}

// piece is the i-th run of size rows of list, and empty past its end.
func piece(list []int32, i, size int) []int32 {
	return list[min(i*size, len(list)):min((i+1)*size, len(list))]
}

// wholePanels returns rows from lo on, up to end or to the end of a panel. It copies only a
// panel that spans blocks.
func (r *rowIndex) wholePanels(g *gatherer, lo, end int) vec.Matrix {
	block, at := r.locate(lo)
	left := block.Rows() - at
	switch {
	case left >= end-lo:
		return block.Slice(at, at+end-lo)
	case left >= kernel.PanelRows:
		return block.Slice(at, at+left-left%kernel.PanelRows)
	}
	var rows [kernel.PanelRows]int32
	for i := range rows {
		rows[i] = int32(lo + i)
	}
	return g.gather(r, rows[:min(len(rows), end-lo)])
}
