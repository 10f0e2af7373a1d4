package signature

import (
	"math"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// ranker finds a vector's nearest few words, where a kernel.Quantizer finds only one.
type ranker struct {
	// centre is taken off words and vectors, so that inner products do not cancel far from the origin.
	centre []float32
	words  vec.Matrix
	// halves holds |word|² / 2.
	halves []float32
}

// neighbour is a word and its squared distance.
type neighbour struct {
	word     int
	distance float32
}

func newRanker(words vec.Matrix) *ranker {
	r := &ranker{centre: meanRow(words), halves: make([]float32, words.Rows())}
	r.words = linalg.Centred(words, r.centre)
	for i := range r.halves {
		r.halves[i] = kernel.Dot(r.words.Row(i), r.words.Row(i)) / 2
	}
	return r
}

func meanRow(m vec.Matrix) []float32 {
	mean := make([]float32, m.Dim)
	for i := range m.Rows() {
		kernel.Blend(mean, m.Row(i), 1/float32(i+1))
	}
	return mean
}

// nearest returns up to n words for each row of x, nearest first. Ties go to the lowest index.
func (r *ranker) nearest(x vec.Matrix, n int) [][]neighbour {
	const batchRows, maxProducts = 384, 1 << 20
	k := r.words.Rows()
	n = min(n, k)
	step := min(batchRows, max(1, maxProducts/k))
	all := make([][]neighbour, x.Rows())
	found := make([]neighbour, n*x.Rows())
	products := make([]float32, k*min(step, x.Rows()))
	for lo := 0; lo < x.Rows(); lo += step {
		batch := linalg.Centred(x.Slice(lo, min(lo+step, x.Rows())), r.centre)
		kernel.Dots(batch, r.words, products)
		for i := range batch.Rows() {
			best := found[(lo+i)*n:][:n]
			r.choose(best, products[i*k:][:k])
			for j, near := range best {
				best[j].distance = kernel.SquaredDistance(batch.Row(i), r.words.Row(near.word))
			}
			all[lo+i] = best
		}
	}
	return all
}

// choose fills best by insertion. Its distances are left halved, and short of |x|².
func (r *ranker) choose(best []neighbour, products []float32) {
	worst := float32(math.Inf(1))
	for i := range best {
		best[i].distance = worst
	}
	for word, half := range r.halves[:len(products)] {
		if distance := half - products[word]; distance < worst {
			at := len(best) - 1
			for ; at > 0 && best[at-1].distance > distance; at-- {
				best[at] = best[at-1]
			}
			best[at] = neighbour{word, distance}
			worst = best[len(best)-1].distance
		}
	}
}
