package kmeans

import (
	"sync/atomic"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// bounds sorts a shard's vectors by cell and cuts them into groups, each of which then needs
// only the words around its cell. kernel.Bounds tells which.
type bounds struct {
	order     []int32 // the rows, group after group
	groupRows int
	groups    []kernel.Bounds
	words     vec.Matrix // those of the last scan
	scale     float64
	share     float64 // of all pairs of a vector and a word, those that the last scan scored
}

func newBounds(rows *kernel.Index, words vec.Matrix) *bounds {
	// Gaps take two bytes a word and group. Groups grow until that is a modest part of the memory.
	const ample = 128 << 20
	budget := max(sizeOf(rows)/4, min(sizeOf(rows), ample))
	panels := vec.CeilDiv(2*words.Rows()*vec.CeilDiv(rows.Rows(), kernel.PanelRows), budget)
	b := &bounds{order: make([]int32, rows.Rows()), groupRows: panels * kernel.PanelRows}
	b.groups = kernel.NewBounds(rows.Rows(), b.groupRows, words.Rows())
	b.words = cloneWords(words)
	return b
}

// regroup sorts the rows by their last word, and forgets all gaps. It sorts a stretch of rows at a
// time, so that a group's rows lie near each other in memory.
func (b *bounds) regroup(word []int32, scale float64) {
	const cellRows = 512 // in a stretch, on average
	next := make([]int32, b.words.Rows()+1)
	stretch := cellRows * b.words.Rows()
	for lo := 0; lo < len(word); lo += stretch {
		part := word[lo:min(lo+stretch, len(word))]
		clear(next)
		next[0] = int32(lo)
		for _, j := range part {
			next[j+1]++
		}
		for j := 1; j < len(next); j++ {
			next[j] += next[j-1]
		}
		for i, j := range part {
			b.order[next[j]] = int32(lo + i)
			next[j]++
		}
	}
	for _, group := range b.groups {
		group.Forget()
	}
	b.scale = scale
}

// scan writes every row's nearest word.
func (b *bounds) scan(run runner, q *kernel.Quantizer, rows *kernel.Index, word []int32, words vec.Matrix) {
	motion := kernel.NewMotion(b.words, words, b.scale)
	perTask := vec.CeilDiv(taskRows, b.groupRows)
	var scored atomic.Int64
	run.each(vec.CeilDiv(len(b.groups), perTask), func(task int) {
		f := spareFindings.Get().(*findings)
		defer spareFindings.Put(f)
		members := piece(b.order, task, perTask*b.groupRows)
		f.word = vec.Resized(f.word, len(members))
		scored.Add(int64(q.NearestBounded(rows.Pick(members), f.word, piece(b.groups, task, perTask), motion)))
		for n, found := range f.word {
			word[members[n]] = found
		}
	})
	copy(b.words.Floats, words.Floats)
	b.share = float64(scored.Load()) / float64(rows.Rows()) / float64(words.Rows())
}

// piece is the i-th run of size items of list.
func piece[T any](list []T, i, size int) []T { return list[i*size : min((i+1)*size, len(list))] }
