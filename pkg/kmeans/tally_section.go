package kmeans

import (
	"math/bits"
	"sync"

	"gossipdex/internal/spill"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// section is a tally's moments of the rows from lo up to hi.
type section struct {
	lo, hi, dim int
	isBytes     bool
	cells       []moments
	// S for each cell, in one of two types.
	byteSums  []int32
	floatSums []float64
}

type moments struct {
	count    float64
	squares  float64 // Q
	turnover float64 // Q as it would be if leaving added to it
}

func (m *moments) add(other moments) {
	m.count, m.squares, m.turnover = m.count+other.count, m.squares+other.squares, m.turnover+other.turnover
}

// scatter is the distortion about the mean, given S. It is the least about any word.
func (m *moments) scatter(sum []float64) float64 {
	var square float64
	for _, v := range sum {
		square += v * v
	}
	return max(0, m.squares-square/m.count)
}

// stretchRows is how many rows' moves are listed and made together, so that the rows can be fetched ahead of their use.
const stretchRows = 16384

// batch is a goroutine's scratch space.
type batch struct {
	changed [stretchRows / 64]uint64
	moves   []kernel.Move
	squares []float64
	sum     []float64
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// start makes k empty cells. Those of floats have arbitrary sums until they are emptied.
func (s *section) start(lo, hi int, shape vec.Matrix, k int) {
	s.lo, s.hi, s.dim, s.isBytes = lo, hi, shape.Dim, shape.IsBytes()
	s.cells = filled(s.cells, k, moments{})
	if s.isBytes {
		s.byteSums = vec.Resized(s.byteSums, k*s.dim)
		clear(s.byteSums)
	} else {
		s.floatSums = vec.Resized(s.floatSums, k*s.dim)
	}
}

// empty takes everything from a cell of floats.
func (s *section) empty(cell int) {
	s.cells[cell] = moments{}
	clear(s.floatSums[cell*s.dim:][:s.dim])
}

// addSum adds a cell's S to sum.
func (s *section) addSum(sum []float64, cell int) {
	if s.isBytes {
		kernel.AddIntegers(sum, s.byteSums[cell*s.dim:][:s.dim])
	} else {
		for i, v := range s.floatSums[cell*s.dim:][:len(sum)] {
			sum[i] += v
		}
	}
}

// revise moves the section's rows from the cells in counted to those in word, and updates counted.
func (s *section) revise(rows *kernel.Index, counted, word []int32, origins []float32) {
	b := batches.Get().(*batch)
	defer batches.Put(b)
	for lo := s.lo; lo < s.hi; {
		x := rows.Run(lo, min(lo+stretchRows, s.hi))
		hi := lo + x.Rows()
		moves := b.listMoves(counted[lo:hi], word[lo:hi])
		if b.squares = vec.Resized(b.squares, cap(moves)); s.isBytes {
			kernel.AddByteMoments(b.squares, s.byteSums, x, moves)
		} else {
			kernel.AddMoments(b.squares, s.floatSums, origins, x, moves)
		}
		for i, move := range moves {
			sign := float64(move.Sign)
			s.cells[move.Cell].add(moments{sign, sign * b.squares[i], b.squares[i]})
		}
		lo = hi
		spill.Trim()
	}
}

// listMoves returns the moves that lead from counted to word, and makes counted the same as word.
func (b *batch) listMoves(counted, word []int32) []kernel.Move {
	changed, moves := b.changed[:vec.CeilDiv(len(word), 64)], b.moves[:0]
	kernel.Mismatches(changed, counted, word)
	for m, mask := range changed {
		for ; mask != 0; mask &= mask - 1 {
			row := 64*m + bits.TrailingZeros64(mask)
			if from := counted[row]; from != nowhere {
				moves = append(moves, kernel.Move{Row: int32(row), Cell: from, Sign: -1})
			}
			moves, counted[row] = append(moves, kernel.Move{Row: int32(row), Cell: word[row], Sign: 1}), word[row]
		}
	}
	b.moves = moves
	return moves
}
