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

// nearest returns each row's word, and its squared distance.
func nearest(rows *kernel.Index, words vec.Matrix) (word []int32, distance []float32) {
	word, distance = make([]int32, rows.Rows()), make([]float32, rows.Rows())
	q := kernel.NewQuantizer(words)
	runnerFor(rows.Rows(), words).eachTask(rows, func(lo, hi int) { q.Scan(rows.Range(lo, hi), word[lo:], distance[lo:], nil) })
	return word, distance
}

// gather copies some rows into room, which it may replace.
func gather(room *[]float32, rows *kernel.Index, picked []int32) vec.Matrix {
	shape := rows.Shape()
	size := shape.RowBytes()
	*room = vec.Resized(*room, vec.CeilDiv(len(picked)*size, 4))
	memory := vec.Reinterpret[byte](*room)[:len(picked)*size]
	runnerFor(len(picked), shape).each(vec.CeilDiv(len(picked), gatherRows), func(task int) {
		for i, row := range piece(picked, task, gatherRows) {
			copy(memory[(task*gatherRows+i)*size:], rows.Row(int(row)).Memory())
		}
	})
	return shape.Over(memory)
}

// gatherRows is few, as each may map a page of vectors that are on disk.
const gatherRows = 128

// sizeOf is the memory of the vectors, in bytes.
func sizeOf(rows *kernel.Index) int { return rows.Rows() * rows.Shape().RowBytes() }

// findings is where a task puts what it finds of scattered rows, in the order that it picked them.
type findings struct {
	picked, word []int32
	margin       []float32
}

var spareFindings = sync.Pool{New: func() any { return new(findings) }}
