package kernel

import (
	"unsafe"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/vec"
)

const (
	// chunkSquares squares fill most of a first-level cache.
	chunkSquares = 8
	chunkSize    = chunkSquares * PanelRows
)

var chunkZeros [chunkSize]float32

// roundedWords is the left factor of a product with a Rounded. Its rows are cut into chunks, each with
// a step of its own. The first chunks of all the rows come first.
type roundedWords struct {
	rows  int
	ints  []int8
	terms []term
}

func (w *roundedWords) round(m vec.Matrix) {
	chunks := vec.CeilDiv(m.Dim, chunkSize)
	w.rows = m.Rows()
	w.ints, w.terms = vec.Resized(w.ints, chunks*w.rows*chunkSize), vec.Resized(w.terms, chunks*w.rows)
	parallel.For(chunks, func(_, chunk int) {
		padded := make([]float32, chunkSize)
		for j := range w.rows {
			at := chunk*w.rows + j
			copy(padded, m.Row(j)[chunk*chunkSize:])
			step, inverse := stepFor(use.largestGap(padded, chunkZeros[:]), use.wordLimit)
			_, _, dot := use.roundWord(w.ints[at*chunkSize:][:chunkSize], padded, zeroSteps[:chunkSize], step, inverse)
			w.terms[at] = term{start: uint32(-dot), scale: step}
		}
	})
}

// roundedScratch is one core's working memory for such a product.
type roundedScratch struct {
	turned       [chunkSquares]square
	lowest       line
	sums, scores []line
	list         []int32
	ahead        ahead
}

func (s *roundedScratch) reset(words *roundedWords) {
	s.list = wholeTiles(appendRange(s.list[:0], words.rows))
	s.sums, s.scores = vec.Resized(s.sums, len(s.list)), vec.Resized(s.scores, len(s.list))
	clear(s.sums)
}

// expect has the next product fetch a square.
func (s *roundedScratch) expect(next *square) {
	for at := uintptr(0); at < unsafe.Sizeof(*next); at += cacheLine {
		s.ahead = append(s.ahead, address(&next[0][0][0])+at)
	}
}

// multiply adds the products of a chunk of the words with some squares to the sums.
func (s *roundedScratch) multiply(words *roundedWords, chunk int, squares []square) {
	first := chunk * words.rows
	use.scoreBytes(s.scores, s.list, vec.Reinterpret[byteLine](squares), words.ints[first*chunkSize:], chunkSize/4, words.terms[first:], &s.lowest, s.ahead)
	add(vec.Reinterpret[float32](s.sums), vec.Reinterpret[float32](s.scores))
}

// add adds x to sum.
func add(sum, x []float32) {
	for lo := 0; lo < len(sum); lo += chunkSize {
		hi := min(lo+chunkSize, len(sum))
		use.addResidualFloats(sum[lo:hi], x[lo:hi], chunkZeros[:hi-lo])
	}
}
