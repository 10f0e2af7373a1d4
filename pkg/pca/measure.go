package pca

import (
	"iter"
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/internal/quantise"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// report holds means over count vectors: of the vectors themselves in the first round, and later of
// their squared distance from the mean and of Q C.
type report struct {
	Rules
	count   int
	total   float64
	average quantise.Floats
}

// room is the working memory of one job.
type room struct{ lot, sums []float32 }

// zeros returns n of them in memory, which it may grow.
func zeros(memory *[]float32, n int) []float32 {
	*memory = vec.Resized(*memory, n)
	clear(*memory)
	return *memory
}

// seal copies sums out of a room.
func seal(sums []float32, rounded bool) quantise.Floats {
	if !rounded {
		sums = slices.Clone(sums)
	}
	return quantise.New(sums, rounded)
}

// lot is some of a node's vectors as the metric sees them, less the mean. A vector that stands for
// nothing is left as zeros, and not counted.
type lot struct {
	vec.Matrix
	count   int
	squares float64
}

func (t *task) lots(mean []float32, in *room) iter.Seq[lot] {
	const lotRows, rowsPerJob = 256, 32
	return func(yield func(lot) bool) {
		all := kernel.NewIndex(t.data)
		room := vec.Matrix{Dim: t.Dim, Floats: zeros(&in.lot, min(lotRows, all.Rows())*t.Dim)}
		for first := 0; first < all.Rows(); first += lotRows {
			next := lot{Matrix: room.Slice(0, min(lotRows, all.Rows()-first))}
			jobs := make([]lot, vec.CeilDiv(next.Rows(), rowsPerJob))
			parallel.For(len(jobs), func(_, job int) {
				for i := job * rowsPerJob; i < min((job+1)*rowsPerJob, next.Rows()); i++ {
					t.admit(&jobs[job], next.Row(i), all.Row(first+i), mean)
				}
			})
			for _, job := range jobs {
				next.count, next.squares = next.count+job.count, next.squares+job.squares
			}
			if !yield(next) {
				return
			}
		}
	}
}

// admit writes a vector into a row of a lot, and counts it in totals.
func (t *task) admit(totals *lot, row []float32, vector vec.Matrix, mean []float32) {
	copy(row, t.Metric.Values(vector).Floats)
	if t.Metric.IsAngular() && linalg.Normalise(row) == 0 {
		return
	}
	linalg.AddScaled(row[:len(mean)], mean, -1)
	length := linalg.Length(row)
	totals.count, totals.squares = totals.count+1, totals.squares+length*length
}

func (t *task) Measure(current gossip.State) gossip.Report {
	s, in := current.(*state), <-t.rooms
	defer func() { t.rooms <- in }()
	if s.mean == nil {
		return t.measureMean(in)
	}
	q, rows := t.axesOf(s), float32(t.data.Rows())
	r, product := &report{Rules: t.Rules}, vec.Matrix{Dim: t.Dim, Floats: zeros(&in.sums, len(q.Floats))}
	for lot := range t.lots(s.mean, in) {
		r.count, r.total = r.count+lot.count, r.total+lot.squares
		parts := min(parallel.Workers(), (q.Rows()+31)/32)
		parallel.For(parts, func(_, part int) {
			lo, hi := part*q.Rows()/parts, (part+1)*q.Rows()/parts
			along := linalg.Dots(q.Slice(lo, hi), lot.Matrix)
			kernel.Scale(along.Floats, 1/rows) // a sum could overflow where the mean does not
			kernel.AddProduct(product.Slice(lo, hi).Floats, along, lot.Matrix)
		})
	}
	if r.count > 0 {
		kernel.Scale(product.Floats, rows/float32(r.count))
		r.total, r.average = r.total/float64(r.count), seal(product.Floats, t.isRounded())
	}
	return r
}

func (t *task) measureMean(in *room) *report {
	count, sums, mean := 0, make([]float64, t.Dim), make([]float32, t.Dim)
	square, intoSums := [1]float64{}, []kernel.Move{{Sign: 1}}
	for lot := range t.lots(nil, in) {
		for row := range slices.Chunk(lot.Floats, t.Dim) {
			kernel.AddMoments(square[:], sums, mean, vec.Matrix{Dim: t.Dim, Floats: row}, intoSums)
		}
		count += lot.count
	}
	if count == 0 {
		return &report{Rules: t.Rules}
	}
	for i, total := range sums {
		mean[i] = float32(total / float64(count))
	}
	return &report{Rules: t.Rules, count: count, average: quantise.New(mean, false)}
}

func (t *task) Merge(current gossip.State, reports []gossip.Report) gossip.Report {
	in := <-t.rooms
	defer func() { t.rooms <- in }()
	count, total, average := combine(reports, in)
	return &report{t.Rules, count, total, seal(average, t.isRounded() && current.(*state).mean != nil)}
}

// combine returns the fields of the report on all the vectors of some reports.
func combine(reports []gossip.Report, in *room) (count int, total float64, average []float32) {
	size := 0
	for _, r := range reports {
		count, size = count+r.(*report).count, max(size, r.(*report).average.Len())
	}
	average = zeros(&in.sums, size)
	for _, r := range reports {
		if r := r.(*report); r.count > 0 {
			share := float64(r.count) / float64(count)
			total += share * r.total
			r.average.AddTo(average, float32(share))
		}
	}
	return count, total, average
}
