package table

import (
	"github.com/apache/arrow/go/v15/arrow/array"

	"gossipdex/internal/spill"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Gather reads numeric columns as the coordinates of one vector a row: bytes if all columns hold
// bytes and there is no origin, and otherwise float32.
func (n *Narrowing) Gather(columns []Column) (vec.Matrix, error) {
	dim := len(columns)
	var bytes [][]uint8
	for _, c := range columns {
		if data, ok := c.data.(*array.Uint8); ok && data.NullN() == 0 {
			bytes = append(bytes, data.Uint8Values())
		}
	}
	if len(bytes) == dim && n.Origin == nil {
		return vec.Matrix{Dim: dim, Bytes: interleaveBytes(bytes)}, nil
	}
	sources := make([][]float64, dim)
	for j, c := range columns {
		var err error
		sources[j], err = Numbers[float64](c)
		if err != nil {
			return vec.Matrix{}, err
		}
	}
	values := make([]float64, dim*len(sources[0]))
	interleave(values, sources, 0)
	floats := n.narrow(values, dim)
	if i := firstBeyondLimit(floats); i >= 0 {
		return vec.Matrix{}, beyondLimit(columns[i%dim], i/dim, values[i])
	}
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
