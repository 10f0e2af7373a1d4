package kernel

import (
	"unsafe"

	"gossipdex/pkg/vec"
)

// Index finds vectors by number, in constant time, among blocks of any sizes.
type Index struct {
	blocks vec.Blocks // none is empty
	spans  []span     // of each block
	spanAt []int32    // the block of every signpostRows-th row
}

// span is the rows from first up to end, and their memory.
type span struct {
	first, end int
	memory     []uint8
}

const signpostRows = 256

// NewIndex keeps data without copying it.
func NewIndex(data vec.Blocks) *Index {
	ix := new(Index)
	for _, block := range data {
		if block.Rows() == 0 {
			continue
		}
		require(ix.Rows() == 0 || block.Dim == ix.Shape().Dim && block.IsBytes() == ix.Shape().IsBytes(), "blocks of unequal kinds")
		s := span{ix.Rows(), ix.Rows() + block.Rows(), block.Memory()}
		for len(ix.spanAt)*signpostRows < s.end {
			ix.spanAt = append(ix.spanAt, int32(len(ix.spans)))
		}
		ix.blocks, ix.spans = append(ix.blocks, block), append(ix.spans, s)
	}
	return ix
}

// Rows is the number of vectors.
func (ix *Index) Rows() int {
	if len(ix.spans) == 0 {
		return 0
	}
	return ix.spans[len(ix.spans)-1].end
}

// Shape is a matrix of no rows with the dimension and element type of the vectors, of which there must be some.
func (ix *Index) Shape() vec.Matrix { return ix.blocks[0].Slice(0, 0) }

// Row returns vector i as a matrix of one row.
func (ix *Index) Row(i int) vec.Matrix { return ix.Run(i, i+1) }

// Run returns the rows from lo up to hi, or up to the end of their block if that comes first.
func (ix *Index) Run(lo, hi int) vec.Matrix {
	b := ix.blockOf(lo)
	s := ix.spans[b]
	return ix.blocks[b].Slice(lo-s.first, min(hi, s.end)-s.first)
}

func (ix *Index) blockOf(row int) int {
	b := int(ix.spanAt[uint(row)/signpostRows])
	for row >= ix.spans[b].end {
		b++
	}
	return b
}

// Selection is vectors to search in the place where they lie, whether side by side or scattered.
type Selection struct {
	shape        vec.Matrix // without an index, all the vectors
	index        *Index
	picked       []int32 // or nil, for the rows from first on
	first, count int
}

// Range selects the rows from lo up to hi.
func (ix *Index) Range(lo, hi int) Selection {
	return Selection{shape: ix.Shape(), index: ix, first: lo, count: hi - lo}
}

// Pick selects the given rows, in that order.
func (ix *Index) Pick(rows []int32) Selection {
	return Selection{shape: ix.Shape(), index: ix, picked: rows, count: len(rows)}
}

func whole(x vec.Matrix) Selection { return Selection{shape: x, count: x.Rows()} }

// starts is where each lane's row starts.
type starts = [PanelRows]*uint8

// locate finds the rows of the panel that begins at lo. Lanes left over repeat the last row.
func (x *Selection) locate(at *starts, lo int) {
	lanes, size := at[:min(PanelRows, x.count-lo)], x.shape.RowBytes()
	switch ix := x.index; {
	case ix == nil:
		locateRun(lanes, x.shape.Memory()[lo*size:], size)
	case x.picked == nil:
		for rest, row := lanes, x.first+lo; len(rest) > 0; {
			s := &ix.spans[ix.blockOf(row)]
			n := min(len(rest), s.end-row)
			locateRun(rest[:n], s.memory[(row-s.first)*size:], size)
			rest, row = rest[n:], row+n
		}
	default:
		var s span
		for i, picked := range x.picked[lo:][:len(lanes)] {
			row := int(picked)
			if uint(row-s.first) >= uint(s.end-s.first) {
				s = ix.spans[ix.blockOf(row)]
			}
			lanes[i] = &s.memory[(row-s.first)*size]
		}
	}
	for i := len(lanes); i < PanelRows; i++ {
		at[i] = at[i-1]
	}
}

func locateRun(lanes []*uint8, memory []uint8, size int) {
	first, at := unsafe.Pointer(&memory[:len(lanes)*size][0]), 0
	row := func(i int) *uint8 { return (*uint8)(unsafe.Add(first, at+i*size)) }
	for ; len(lanes) >= 4; lanes, at = lanes[4:], at+4*size {
		lanes[0], lanes[1], lanes[2], lanes[3] = row(0), row(1), row(2), row(3)
	}
	for i := range lanes {
		lanes[i] = row(i)
	}
}

// rowAt is the n elements at start, from element offset on.
func rowAt[T coordinate](start *uint8, offset, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(start)), offset+n)[offset:]
}
