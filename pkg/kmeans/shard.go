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
	spareCells = sync.Pool{New: func() any { return new(Sparse) }}
	spareWords = sync.Pool{New: func() any { return new([]float32) }}
)

// Assign gives each vector its nearest word, and describes the cells. Any words will do, but those
// near the last ones cost least. The result is the same at any number of threads.
func (s *Shard) Assign(words vec.Matrix) (cells Cells) {
	s.AssignInto(&cells, words)
	return cells
}

// AssignInto is Assign, but reuses the memory of cells, which words must not share.
func (s *Shard) AssignInto(cells *Cells, words vec.Matrix) {
	q := quantizers.Get().(*kernel.Quantizer)
	defer quantizers.Put(q)
	q.Reset(words)
	occupied := spareCells.Get().(*Sparse)
	defer spareCells.Put(occupied)
	s.measure(occupied, q)
	occupied.Spread(cells, q.Words())
}

// measure is Assign for the words of q, but may leave out empty cells.
func (s *Shard) measure(cells *Sparse, q *kernel.Quantizer) {
	words := q.Words()
	if s.rows.Rows() == 0 {
		cells.Occupy(words, nil)
		return
	}
	run := runnerFor(s.rows.Rows(), words)
	s.pruning.scan(run, q, s.rows, s.word, words)
	if mayRemember(s.rows, words) {
		s.reviseCells(run, cells, words)
	} else {
		s.sumCells(run, cells, words)
	}
	s.pruning.observe(s.rows, *cells, words)
}

// reviseCells describes all cells, from what the last pass knew of them.
func (s *Shard) reviseCells(run runner, out *Sparse, words vec.Matrix) {
	if s.tally == nil {
		s.tally = new(tally)
	}
	out.Reset(words)
	*out = out.Sparse()
	s.tally.update(run, out.Cells, s.rows, s.word, words)
}

// sumCells describes the occupied cells, and remembers nothing.
func (s *Shard) sumCells(run runner, out *Sparse, words vec.Matrix) {
	s.tally = nil
	cellOf := out.Occupy(words, s.word)
	room := spareWords.Get().(*[]float32)
	defer spareWords.Put(room)
	occupied := gather(room, kernel.NewIndex(vec.Blocks{words}), out.Word)
	t := tallies.Get().(*tally)
	defer tallies.Put(t)
	t.update(run, out.Cells, s.rows, cellOf, occupied)
	t.forget()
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
	// Waking other threads takes about as long as a million multiply-adds.
	const worthSharing = 1 << 24
	if int64(rows)*int64(workPerVector(len(words.Floats))) < worthSharing {
		return 1
	}
	return runner(parallel.Workers())
}

// workPerVector is the cost, in multiply-adds, of assigning a vector to words of so many coordinates in all.
func workPerVector(coordinates int) int {
	const fixed = 4096
	return coordinates + fixed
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
