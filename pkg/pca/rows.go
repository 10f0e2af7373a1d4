package pca

import (
	"gonum.org/v1/gonum/floats"

	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

// read writes a vector as the metric sees it, less the mean, and reports whether it stands for anything.
// One that does not is left as zeros.
func (r Rules) read(row []float32, vector vec.Matrix, mean []float32) bool {
	if r.Metric == search.Cosine128 {
		vector = r.Metric.Values(vector)
	}
	if vector.IsBytes() {
		kernel.Widen(row, vector.Bytes)
	} else {
		copy(row, vector.Floats)
	}
	if r.Metric.IsAngular() && linalg.Normalise(row) == 0 {
		return false
	}
	linalg.AddScaled(row[:len(mean)], mean, -1)
	return true
}

// tally is the number of some vectors that stand for anything, and the sum of their squared distances from the mean.
type tally struct {
	count   int
	squares float64
}

func (t *tally) add(other tally) {
	t.count += other.count
	t.squares += other.squares
}

// reader reads a node's vectors about a mean.
type reader struct {
	Rules
	*kernel.Index
	mean []float32
}

// load fills rows with the vectors from first on.
func (r reader) load(rows vec.Matrix, first int) (t tally) {
	for i := range rows.Rows() {
		if r.read(rows.Row(i), r.Row(first+i), r.mean) {
			length := linalg.Length(rows.Row(i))
			t.add(tally{1, length * length})
		}
	}
	return t
}

// loadOnAllCores is load with the rows shared out.
func (r reader) loadOnAllCores(rows vec.Matrix, first int) (t tally) {
	const rowsPerJob = 32
	jobs := make([]tally, vec.CeilDiv(rows.Rows(), rowsPerJob))
	parallel.For(len(jobs), func(_, job int) {
		lo := job * rowsPerJob
		jobs[job] = r.load(rows.Slice(lo, min(lo+rowsPerJob, rows.Rows())), first+lo)
	})
	for _, job := range jobs {
		t.add(job)
	}
	return t
}

// inRuns calls sum on each run of so many vectors, on all cores, and then merge on its result, in order.
func inRuns[S any](r reader, size int, sum func(lo, hi int) S, merge func(S)) {
	var firsts []int
	for lo := 0; lo < r.Rows(); lo += size {
		firsts = append(firsts, lo)
	}
	sumRun := func(lo int) (S, error) { return sum(lo, min(lo+size, r.Rows())), nil }
	for part := range parallel.Map(parallel.Items(firsts), parallel.Workers(), sumRun) { //nolint:errcheck // sumRun cannot fail
		merge(part)
	}
}

// average gives the mean of the vectors that stand for anything, and their number.
func (r reader) average() (mean []float32, count int) {
	const runFloats, batchFloats = 1 << 21, 1 << 13
	type part struct {
		sums  []float64
		count int
	}
	sums, origin := make([]float64, r.Dim), make([]float32, r.Dim)
	moves := make([]kernel.Move, vec.CeilDiv(batchFloats, r.Dim))
	for i := range moves {
		moves[i] = kernel.Move{Row: int32(i), Sign: 1}
	}
	inRuns(r, vec.CeilDiv(runFloats, r.Dim), func(lo, hi int) part {
		p, batch, squares := part{sums: make([]float64, r.Dim)}, linalg.Zeros(len(moves), r.Dim), make([]float64, len(moves))
		for first := lo; first < hi; first += len(moves) {
			rows := min(len(moves), hi-first)
			for i := range rows {
				if r.read(batch.Row(i), r.Row(first+i), nil) {
					p.count++
				}
			}
			kernel.AddMoments(squares, p.sums, origin, batch, moves[:rows])
		}
		return p
	}, func(p part) {
		floats.Add(sums, p.sums)
		count += p.count
	})
	mean = make([]float32, r.Dim)
	for i, total := range sums {
		mean[i] = float32(total / float64(max(1, count)))
	}
	return mean, count
}
