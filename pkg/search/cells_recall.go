package search

import (
	"cmp"
	"math"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// An index is calibrated by asking for the neighbours of some of its own vectors, and noting the reach at which each
// is found. A stored vector is an easy query, though, where its neighbours are its own copies or come from its own
// photo. So half of the queries are strangers, each a blend of two vectors, which have the data's mean and covariance
// but lie in none of its groups. A recall gets the reach that both halves need.

const (
	// recallTop is the number of neighbours of which a recall is the share.
	recallTop = 10
	// calibrationQueries is the size of each half.
	calibrationQueries = 500
	// recallSteps is how finely recalls are told apart.
	recallSteps = 1000
)

// calibration has, for a metric, the reach for each recall from 0 up to but without 1.
type calibration struct {
	metric  Metric
	reaches []float32
	// forFewer serves searches for fewer matches than recallTop. The very best can be the hardest to find, as where a
	// few long vectors have the greatest inner product with every query.
	forFewer []float32
}

func (c calibration) Encode(e *wire.Encoder) {
	e.String(string(c.metric))
	e.Float32s(c.reaches...)
	e.Float32s(c.forFewer...)
}

func decodeCalibration(d *wire.Decoder) calibration {
	return calibration{Metric(d.Bytes()), d.Float32s(recallSteps, 0, math.Inf(1)), d.Float32s(recallSteps, 0, math.Inf(1))}
}

// Calibrated lists the metrics under which a search can spare cells.
func (x *VectorIndex) Calibrated() (metrics []Metric) {
	for _, c := range x.calibrations {
		metrics = append(metrics, c.metric)
	}
	return metrics
}

func (x *VectorIndex) reachFor(o Options, recall float64) float32 {
	at := slices.Index(x.Calibrated(), o.Metric)
	steps := math.Ceil(recall*recallSteps - 1e-6)
	if at < 0 || o.Top == 0 || !(steps < recallSteps) {
		return everywhere
	}
	c, step := x.calibrations[at], int(max(0, steps))
	switch {
	case o.Top < recallTop:
		return c.forFewer[step]
	case o.MinScore != nil: // which may leave any number of matches
		return max(c.forFewer[step], c.reaches[step])
	default:
		return c.reaches[step]
	}
}

// withStrangers returns some vectors of floats, followed by as many blends of them.
func withStrangers(values vec.Matrix) vec.Matrix {
	count := values.Rows()
	mean := make([]float32, values.Dim)
	for i := range count {
		kernel.Blend(mean, values.Row(i), 1/float32(i+1))
	}
	all := values.Clone().Append(values)
	for i := range count {
		stranger := all.Row(count + i)
		kernel.Blend(stranger, values.Row((i+1)%count), 0.5)
		kernel.Blend(stranger, mean, 1-math.Sqrt2) // away from it, by what averaging took from the spread
	}
	return all
}

// calibrate takes the index's vectors with the cell of each, and the rows to ask for.
func (x *VectorIndex) calibrate(metric Metric, source *kernel.Index, cells []int32, rows []uint32) calibration {
	half := len(rows)
	isSelf := func(query, row int) bool { return query < half && row == int(rows[query]) }
	s := x.newProbing(withStrangers(gather(source, rows).Widened()), Options{Metric: metric, Top: recallTop, Skip: isSelf})
	s.rankWords()
	_ = s.probe(s.nearest) // only a disk can fail
	first := slices.Clone(s.best)
	radii := batch.Map(batch.Range(2*half), s.radius)
	lagOf := func(query, row int) float32 { return s.lags.Row(query)[cells[row]] }
	s.Skip = func(query, row int) bool { return isSelf(query, row) || math.IsNaN(float64(lagOf(query, row))) }
	s.scanAll(source)

	needs := make([][]float32, 2*half)
	for query, neighbours := range s.ranked(s.best) {
		for _, m := range neighbours {
			var need float32
			// One that the first round found, or found the equal of, needs no reach.
			if lag := lagOf(query, m.Row); lag > 0 && m.Score > first[query].floor {
				need = lag / radii[query]
			}
			needs[query] = append(needs[query], need)
		}
	}
	c := calibration{metric, make([]float32, recallSteps), make([]float32, recallSteps)}
	for ofHalf := range slices.Chunk(needs, half) {
		raise(c.reaches, reachesFor(ofHalf))
		for top := 1; top < recallTop; top++ {
			raise(c.forFewer, reachesFor(batch.Map(ofHalf, func(all []float32) []float32 { return all[:min(top, len(all))] })))
		}
	}
	return c
}

func raise(reaches, least []float32) {
	for step, reach := range least {
		reaches[step] = max(reaches[step], reach)
	}
}

// scanAll scores the vectors in the order of their rows, which spares gathering the cells.
func (s *probing) scanAll(source *kernel.Index) {
	var queries []int32
	for query, isBlank := range s.isBlank {
		if !isBlank {
			queries = append(queries, int32(query))
		}
	}
	// So many vectors repay preparing the queries for them.
	const coordinatesAtOnce, mostRows = 2 << 20, 4096
	step := max(1, min(mostRows, coordinatesAtOnce/source.Shape().Dim))
	parallel.For(vec.CeilDiv(source.Rows(), step), func(worker, task int) {
		for lo, end := task*step, min((task+1)*step, source.Rows()); lo < end; {
			run := source.Run(lo, end)
			rows := make([]uint32, run.Rows())
			for i := range rows {
				rows[i] = uint32(lo + i)
			}
			s.cores[worker].scan(s, rows, run, queries)
			lo += len(rows)
		}
	})
}

// reachesFor takes the reach at which each query finds each of its neighbours. For every recall, it gives the least
// reach at which the share of misses is low enough by a margin: some standard errors, and one query that misses all.
func reachesFor(needs [][]float32) []float32 {
	const standardErrors = 3
	type neighbour struct {
		need  float32
		query int
	}
	var all []neighbour
	var count float64
	for query, ofQuery := range needs {
		for _, need := range ofQuery {
			all = append(all, neighbour{need, query})
		}
		count += float64(min(1, len(ofQuery)))
	}
	// The reach shrinks, and loses one neighbour after another.
	slices.SortFunc(all, func(a, b neighbour) int { return cmp.Or(cmp.Compare(b.need, a.need), a.query-b.query) })
	reaches := slices.Repeat([]float32{everywhere}, recallSteps)
	missed := make([]float64, len(needs))
	var sum, squares float64
	assured := recallSteps
	for _, n := range all {
		variance := max(0, squares-sum*sum/count)
		recall := 1 - (sum+standardErrors*math.Sqrt(variance)+1)/count
		assured = min(assured, int(math.Floor(recall*recallSteps)))
		if assured < 0 {
			break
		}
		reaches[assured] = n.need

		share := 1 / float64(len(needs[n.query]))
		sum += share
		squares += share * (2*missed[n.query] + share)
		missed[n.query] += share
	}
	for step := recallSteps - 2; step >= 0; step-- {
		reaches[step] = min(reaches[step], reaches[step+1])
	}
	return reaches
}
