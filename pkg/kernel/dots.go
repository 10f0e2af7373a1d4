package kernel

import (
	"sync"

	"gossipdex/pkg/vec"
)

const (
	// dotsDepth coordinates of a panel fill most of a first-level cache.
	dotsDepth = 128
	// dotsQueries lines of sums fit the second level, and repay the packing of a panel many times.
	dotsQueries = 170 * tileWords
)

type dotsScratch struct {
	panel []byteLine
	sums  []line
	list  []int32
	ahead ahead
}

var dotsScratches = sync.Pool{New: func() any { return &dotsScratch{panel: make([]byteLine, dotsDepth)} }}

// Dots sets out[q*base.Rows()+b] to the inner product of query q and base row b, which hold floats.
// Every pair is summed in the same order, so its value depends on nothing but its two rows.
func Dots(queries, base vec.Matrix, out []float32) {
	count, rows := queries.Rows(), base.Rows()
	if count == 0 || rows == 0 {
		return
	}
	require(!queries.IsBytes() && !base.IsBytes() && queries.Dim == base.Dim, "Dots takes floats of one dimension")
	require(len(out) >= count*rows, "too little room for the results")
	s := dotsScratches.Get().(*dotsScratch)
	defer dotsScratches.Put(s)
	for first := 0; first < count; first += dotsQueries {
		block := queries.Slice(first, min(first+dotsQueries, count))
		s.list = wholeTiles(appendRange(s.list[:0], block.Rows()))
		s.sums = vec.Resized(s.sums, len(s.list))
		for lo := 0; lo < rows; lo += PanelRows {
			s.multiply(block, whole(base), lo)
			for q := range block.Rows() {
				copy(out[(first+q)*rows:][lo:rows], s.sums[q][:])
			}
		}
	}
}

// multiply sums the products of the queries with the panel of base that begins at lo.
func (s *dotsScratch) multiply(queries vec.Matrix, base Selection, lo int) {
	clear(s.sums)
	var at starts
	base.locate(&at, lo)
	dim := queries.Dim
	for d := 0; d < dim; d += dotsDepth {
		panel, next := pack(s.panel, &at, 4*d, 4*min(dotsDepth, dim-d)), d+dotsDepth
		if next >= dim {
			base.locate(&at, min(lo+PanelRows, base.count-1))
			next = 0
		}
		s.ahead = linesOf(s.ahead, &at, 4*next, 4*min(dotsDepth, dim-next), len(panel))
		use.addDots(s.sums, s.list, vec.Reinterpret[line](panel), queries.Floats[d:], dim, s.ahead)
	}
}
