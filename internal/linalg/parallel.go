package linalg

import (
	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// ParallelDots is Dots on all cores, with the same result.
func ParallelDots(a, b vec.Matrix) vec.Matrix {
	const leastRows = 32 // of a, to repay the packing of a panel of b
	out := Zeros(a.Rows(), b.Rows())
	panels, bands := vec.CeilDiv(b.Rows(), kernel.PanelRows), 1
	if panels%parallel.Workers() != 0 {
		bands = min(parallel.Workers(), vec.CeilDiv(a.Rows(), leastRows))
	}
	parallel.For(panels*bands, func(_, job int) {
		band, column := job%bands, job/bands*kernel.PanelRows
		lo, hi := band*a.Rows()/bands, (band+1)*a.Rows()/bands
		part := Dots(a.Slice(lo, hi), b.Slice(column, min(column+kernel.PanelRows, b.Rows())))
		for i := range part.Rows() {
			copy(out.Row(lo + i)[column:], part.Row(i))
		}
	})
	return out
}

// AddParallelProduct adds a·b to out, on all cores.
func AddParallelProduct(out, a, b vec.Matrix) {
	forColumns(b.Dim, func(lo, hi int) { kernel.AddProductColumns(out.Floats, a, b, lo, hi) })
}

// Transform replaces m by a·m, on all cores. a is square.
func Transform(a, m vec.Matrix) {
	forColumns(m.Dim, func(lo, hi int) { kernel.TransformColumns(a, m, lo, hi) })
}

// forColumns gives each core some whole panels of so many columns.
func forColumns(columns int, do func(lo, hi int)) {
	size := kernel.PanelRows * vec.CeilDiv(columns, 4*parallel.Workers()*kernel.PanelRows)
	parallel.For(vec.CeilDiv(columns, size), func(_, job int) { do(job*size, min((job+1)*size, columns)) })
}
