package table

import (
	"encoding/binary"

	"github.com/apache/arrow/go/v15/arrow/array"

	"gossipdex/pkg/pages"
	"gossipdex/pkg/vec"
)

// Gather reads numeric columns as the coordinates of one vector a row: bytes if all columns hold
// bytes, and otherwise float32.
func Gather(columns []Column) (vec.Matrix, error) {
	dim := len(columns)
	var bytes [][]uint8
	for _, c := range columns {
		if data, ok := c.data.(*array.Uint8); ok && data.NullN() == 0 {
			bytes = append(bytes, data.Uint8Values())
		}
	}
	if len(bytes) == dim {
		return vec.Matrix{Dim: dim, Bytes: interleaveBytes(bytes)}, nil
	}
	sources := make([][]float32, dim)
	for j, c := range columns {
		if c.missing || !c.IsNumber() && !c.IsUntyped() {
			return vec.Matrix{}, c.wrongType("numbers")
		}
		err := c.Complete()
		if err == nil {
			sources[j], err = c.coordinates(func(row int) int { return row }, c)
		}
		if err != nil {
			return vec.Matrix{}, err
		}
	}
	floats := make([]float32, dim*len(sources[0]))
	interleave(floats, sources, 0)
	return vec.Matrix{Dim: dim, Floats: floats}, nil
}

// interleave copies the rows from first on.
func interleave[T any](all []T, columns [][]T, first int) {
	const tile = 64 // rows whose output stays in the first-level cache
	dim, rows := len(columns), len(columns[0])
	for lo := first; lo < rows; lo += tile {
		for j, column := range columns {
			for i, value := range column[lo:min(lo+tile, rows)] {
				all[(lo+i)*dim+j] = value
			}
		}
	}
}

// interleaveBytes transposes squares of 8 × 8 bytes in eight registers. The last square of a row
// overlaps the one before.
func interleaveBytes(columns [][]uint8) []uint8 {
	const side, tile = 8, 256
	dim, rows := len(columns), len(columns[0])
	all := make([]uint8, rows*dim)
	pages.Prefer(all)
	whole := 0
	if dim >= side {
		whole = rows - rows%side
	}
	for lo := 0; lo < whole; lo += tile {
		for next := 0; next < dim; next += side {
			j := min(next, dim-side)
			for i := lo; i < min(lo+tile, whole); i += side {
				transposeSquare(all[i*dim+j:], dim, (*[side][]uint8)(columns[j:]), i)
			}
		}
	}
	interleave(all, columns, whole)
	return all
}

func transposeSquare(out []uint8, stride int, columns *[8][]uint8, row int) {
	load := func(j int) uint64 { return binary.LittleEndian.Uint64(columns[j][row:]) }
	swap := func(x, y uint64, shift uint, mask uint64) (uint64, uint64) {
		moved := (x>>shift ^ y) & mask
		return x ^ moved<<shift, y ^ moved
	}
	const singles, pairs, halves = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	a, b := swap(load(0), load(1), 8, singles)
	c, d := swap(load(2), load(3), 8, singles)
	e, f := swap(load(4), load(5), 8, singles)
	g, h := swap(load(6), load(7), 8, singles)
	a, c = swap(a, c, 16, pairs)
	b, d = swap(b, d, 16, pairs)
	e, g = swap(e, g, 16, pairs)
	f, h = swap(f, h, 16, pairs)
	a, e = swap(a, e, 32, halves)
	b, f = swap(b, f, 32, halves)
	c, g = swap(c, g, 32, halves)
	d, h = swap(d, h, 32, halves)
	for i, bytes := range [...]uint64{a, b, c, d, e, f, g, h} {
		binary.LittleEndian.PutUint64(out[i*stride:], bytes)
	}
}
