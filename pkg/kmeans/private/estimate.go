package private

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/vec"
)

// cell is what a word's cell is expected to hold: so many vectors, at this mean squared distance.
type cell struct{ count, spread float32 }

func newCell(count, spread float64) cell {
	return cell{float32(count), float32(min(max(spread, leastSpread), mostSpread))}
}

// bounds are the squared distances at which a cell's offsets and squares are clipped, and the weights of its sums.
type bounds struct {
	offset, square float64
	weight         weights
}

const (
	// A large cell is clipped so widely that noise adds this share to its error, and that its error is known this well.
	bearableExcess, bearableDoubt = 3e-3, 0.1
	// A small one is clipped at these multiples of its spread, and none more widely than the last.
	narrowOffset, narrowSquare, widest = 1, 3, 1e4
	// A count that is this many times its noise is not taken for none.
	clearDeviations = 7
)

func (q *query) boundsOf(s *Stage) []bounds {
	all := make([]bounds, len(s.expected))
	for word, c := range s.expected {
		count, spread := float64(c.count), float64(c.spread)
		offset := bearableExcess / q.excess(count, s.variance)
		square := bearableDoubt * count * q.square / math.Sqrt(s.variance)
		all[word] = bounds{spread * min(max(offset, narrowOffset), widest), spread * min(max(square, narrowSquare), widest), q.weights}
		// A far word that seems empty for one pass does not find its way back, so its count must stand out.
		if s.isFar(word) {
			all[word].weight = q.withCount(clearDeviations * math.Sqrt(s.variance) / count)
		}
	}
	return all
}

// excess is the share that noise of some variance adds to the error of a cell that is clipped at its spread.
func (q *query) excess(count, variance float64) float64 {
	return float64(q.Dim) * variance / squared(q.offset*count)
}

func squared(x float64) float64 { return x * x }

// estimate gives the likeliest cells. One whose count could be noise alone is empty.
func (q *query) estimate(s *Stage, e privacy.Estimate) kmeans.Cells {
	cells := kmeans.EmptyCells(s.Words)
	sums, means, deviation := q.split(e.Sums), cells.Means(), math.Sqrt(e.Variance)
	// However clear its count, a cell below this could not be placed by a full pass.
	smallest := deviation * math.Sqrt(weightOfPass(s.Words.Rows(), q.K)) / q.count
	for word, b := range q.boundsOf(s) {
		offsets, count := sums.offsets[word*q.Dim:][:q.Dim], sums.counts[word]/b.weight.count
		if count < max(0.5, 2*deviation/b.weight.count, smallest) {
			continue
		}
		unit := math.Sqrt(b.offset) / (b.weight.offset * count)
		step := unit * unit * floats.Dot(offsets, offsets)
		trust := max(0, 1-float64(q.Dim)*e.Variance*unit*unit/step)
		for i, sum := range offsets {
			means.Row(word)[i] = privacy.Bounded(float64(means.Row(word)[i]) + trust*unit*sum)
		}

		// The spread is drawn towards that expected, which is taken to be off by about half.
		unit = b.square / (b.weight.square * count)
		expected, doubt := float64(s.expected[word].spread), unit*deviation
		spread := expected + (unit*sums.squares[word]-expected)/(1+squared(2*doubt/expected))
		cells.Count[word] = count
		cells.Distortion[word] = count * max(spread, trust*trust*step+doubt/2)
	}
	return cells
}

// noiseGain is about the share of the error that a pass seems to gain when no word should move.
func (q *query) noiseGain(s *Stage, e privacy.Estimate) float64 {
	excess := max(bearableExcess, q.excess(s.outlook.vectors/float64(q.K), e.Variance))
	return excess * 2 / float64(q.Dim+6)
}

// expect has each word share the cell whose mean is nearest. The distortions must be about the means.
func expect(words vec.Matrix, measured kmeans.Cells) []cell {
	var means vec.Matrix
	var filled []int
	for word, count := range measured.Count {
		if count > 0 {
			means = means.Append(measured.Means().Slice(word, word+1))
			filled = append(filled, word)
		}
	}
	nearest, distances := make([]int32, words.Rows()), make([]float32, words.Rows())
	kernel.NewQuantizer(means).Nearest(words, nearest, distances)
	sharers := make([]float64, len(filled))
	for _, from := range nearest {
		sharers[from]++
	}
	// A cell of equal vectors must still be able to follow others that it wins later.
	total, distortion := measured.Totals()
	least := distortion / total / 64
	expected := make([]cell, words.Rows())
	for word, from := range nearest {
		count := measured.Count[filled[from]]
		expected[word] = newCell(count/sharers[from], max(least, measured.Distortion[filled[from]]/count+float64(distances[word])))
	}
	return expected
}
