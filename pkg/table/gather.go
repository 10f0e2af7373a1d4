package table

import (
	"github.com/apache/arrow/go/v15/arrow/array"

	"gossipdex/internal/spill"
	"gossipdex/pkg/kernel"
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
	dim := len(columns)
	rows := len(columns[0])
	for lo := first; lo < rows; lo += tile {
		for j, column := range columns {
			for i, value := range column[lo:min(lo+tile, rows)] {
				all[(lo+i)*dim+j] = value
			}
		}
	}
}

func interleaveBytes(columns [][]uint8) []uint8 {
	all := make([]uint8, len(columns)*len(columns[0]))
	spill.Prefer(all)
	interleave(all, columns, kernel.Interleave(all, columns))
	return all
}
