package kmeans

import (
	"sync"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// taskRows is how many rows a goroutine takes at a time.
const taskRows = 64 * kernel.PanelRows

// eachTask calls do for the rows from lo up to hi, a task at a time.
func (r runner) eachTask(rows *kernel.Index, do func(lo, hi int)) {
	r.each(vec.CeilDiv(rows.Rows(), taskRows), func(task int) { do(task*taskRows, min((task+1)*taskRows, rows.Rows())) })
}

// sizeOf is the memory of the vectors, in bytes.
func sizeOf(rows *kernel.Index) int { return rows.Rows() * rows.Shape().RowBytes() }

// findings is where a task puts what it finds of scattered rows, in the order that it picked them.
type findings struct {
	picked, word []int32
	margin       []float32
}

var spareFindings = sync.Pool{New: func() any { return new(findings) }}
