package kmeans

import (
	"sync"

	"gossipdex/internal/parallel"
	"gossipdex/internal/spill"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Shard is one node's vectors, with what it remembers from one Lloyd pass to the next.
// One Shard serves one goroutine at a time.
type Shard struct {
	rows    *kernel.Index
	word    []int32
	tally   *tally // nil unless it is small beside the data
	pruning pruning
}

// NewShard keeps data, which must not change, without copying it.
func NewShard(data vec.Blocks) *Shard {
	rows := kernel.NewIndex(data)
	return &Shard{rows: rows, word: make([]int32, rows.Rows())}
}

// Words is each vector's word after the last Assign. The caller must not change it, and the next Assign does.
func (s *Shard) Words() []int32 { return s.word }

// Small shards borrow these, so that thousands of them hold nothing the size of a codebook.
var (
	quantizers = sync.Pool{New: func() any { return new(kernel.Quantizer) }}
	tallies    = sync.Pool{New: func() any { return new(tally) }}
)

// Assign gives each vector its nearest word, and describes the cells. Any words will do, but those
// near the last ones cost least. The result is the same at any number of threads.
func (s *Shard) Assign(words vec.Matrix) (cells Cells) {
	s.AssignInto(&cells, words)
	return cells
}

// AssignInto is Assign, but reuses the memory of cells, which words must not share.
func (s *Shard) AssignInto(cells *Cells, words vec.Matrix) {
	words = words.Widened()
	if cells.Reset(words); s.rows.Rows() == 0 {
		return
	}
	q := quantizers.Get().(*kernel.Quantizer)
	defer quantizers.Put(q)
	q.Reset(words)
	run := runnerFor(s.rows.Rows(), words)
	s.pruning.scan(run, q, s.rows, s.word, words)
	s.describe(run, *cells, words)
	s.pruning.observe(s.rows, *cells, words)
}

func (s *Shard) describe(run runner, out Cells, words vec.Matrix) {
	if !mayRemember(s.rows, words) {
		s.tally = nil
		t := tallies.Get().(*tally)
		t.update(run, out, s.rows, s.word, words)
		t.forget()
		tallies.Put(t)
		return
	}
	if s.tally == nil {
		s.tally = new(tally)
	}
	s.tally.update(run, out, s.rows, s.word, words)
}

// mayRemember reports whether a copy of the words and the cells' sums are small beside the data.
func mayRemember(rows *kernel.Index, words vec.Matrix) bool {
	const perCoordinate, perWord = 4 + 8, 48
	return perCoordinate*len(words.Floats)+perWord*words.Rows() <= sizeOf(rows)/3
}

// runner is the number of goroutines that a job is worth.
type runner int

// runnerFor judges the job of comparing rows vectors with words.
func runnerFor(rows int, words vec.Matrix) runner {
	// Costs are in multiply-adds. Waking other threads takes about as long as a million.
	const perVector, worthSharing = 4096, 1 << 24
	if int64(rows)*int64(len(words.Floats)+perVector) < worthSharing {
		return 1
	}
	return runner(parallel.Workers())
}

// each calls do for every i below n.
func (r runner) each(n int, do func(i int)) {
	task := func(_, i int) {
		do(i)
		spill.Trim()
	}
	if r > 1 {
		parallel.For(n, task)
		return
	}
	for i := range n {
		task(0, i)
	}
}
