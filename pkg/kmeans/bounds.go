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

func newBounds(rows *rowIndex, words vec.Matrix) *bounds {
	// Gaps take two bytes a word and group. Groups grow until that is a modest part of the memory.
	const ample = 128 << 20
	budget := max(rows.bytes()/4, min(rows.bytes(), ample))
	panels := vec.CeilDiv(2*words.Rows()*vec.CeilDiv(rows.count, kernel.PanelRows), budget)
	b := &bounds{order: make([]int32, rows.count), groupRows: panels * kernel.PanelRows}
	b.groups = kernel.NewBounds(rows.count, b.groupRows, words.Rows())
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
func (b *bounds) scan(run runner, q *kernel.Quantizer, rows *rowIndex, word []int32, words vec.Matrix) {
	motion := kernel.NewMotion(b.words, words, b.scale)
	perTask := vec.CeilDiv(taskRows, b.groupRows)
	var scored atomic.Int64
	run.each(vec.CeilDiv(len(b.groups), perTask), func(task int) {
		g := gatherers.Get().(*gatherer)
		defer gatherers.Put(g)
		g.room = vec.Resized(g.room, b.groupRows)
		found, pairs := g.room, 0
		for i := task * perTask; i < min((task+1)*perTask, len(b.groups)); i++ {
			members, next := piece(b.order, i, b.groupRows), piece(b.order, i+1, b.groupRows)
			pairs += q.NearestBounded(g.gather(rows, members), found, b.groups[i], motion, g.addresses(rows, next))
			for n, row := range members {
				word[row] = found[n]
			}
		}
		scored.Add(int64(pairs))
	})
	copy(b.words.Floats, words.Floats)
	b.share = float64(scored.Load()) / float64(rows.count) / float64(words.Rows())
}
