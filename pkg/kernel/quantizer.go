package kernel

import (
	"sync"

	"gossipdex/pkg/vec"
)

// Quantizer finds the words of a codebook that are nearest to vectors. It is safe for concurrent use.
//
// For each panel of vectors it
//  1. scores every word approximately (see screen),
//  2. keeps the words that the error bounds cannot tell from each vector's best, and
//  3. where that leaves several, computes their distances term by term and takes the least.
type Quantizer struct {
	words               vec.Matrix
	all                 []int32 // every word, in whole tiles
	forBytes, forFloats lazyScreen
}

// lazyScreen is prepared on first use, as most Quantizers meet only one element type.
type lazyScreen struct {
	screen
	once sync.Once
}

// NewQuantizer copies words, of which there must be at least one.
func NewQuantizer(words vec.Matrix) *Quantizer {
	q := new(Quantizer)
	q.Reset(words)
	return q
}

// Reset makes q, which nothing else may be using, a Quantizer for other words in the same memory.
func (q *Quantizer) Reset(words vec.Matrix) {
	require(words.Rows() > 0, "a codebook without words")
	q.words = vec.Matrix{Dim: words.Dim, Floats: words.AppendFloats(q.words.Floats[:0])}
	q.all = wholeTiles(appendRange(q.all[:0], words.Rows()))
	q.forBytes.once, q.forFloats.once = sync.Once{}, sync.Once{}
}

// Words returns q's own copy of them, which the caller must not change.
func (q *Quantizer) Words() vec.Matrix { return q.words }

func (q *Quantizer) screenFor(x vec.Matrix) *screen {
	s := &q.forFloats
	if scoresAsBytes(x) {
		s = &q.forBytes
	}
	s.once.Do(func() {
		if s.centreOn(q.words, scoresAsBytes(x)); s.isBytes {
			s.narrowSteps(q.words)
		}
		s.setWords(q.words)
	})
	return &s.screen
}

// Nearest writes the index of each row's nearest word and, unless distance is nil, its squared
// distance. It is exact up to the float32 rounding of that distance, and ties go to the lowest index.
func (q *Quantizer) Nearest(x vec.Matrix, word []int32, distance []float32) {
	q.Scan(whole(x), word, distance, nil)
}

// Scan is Nearest for a selection. Unless margin is nil, it also writes one for each row: if that is
// positive, every other word is farther by at least so much (in distance, not squared).
func (q *Quantizer) Scan(x Selection, word []int32, distance, margin []float32) {
	if x.count == 0 {
		return
	}
	s, k := q.newSearch(x), q.words.Rows()
	defer s.release()
	for lo := 0; lo < x.count; lo += PanelRows {
		hi := s.load(lo)
		if k > slabWords && margin == nil {
			s.decideBySlabs(q.all, word[lo:hi])
		} else {
			s.score(q.all, 0)
			s.decide(q.all[:k], word[lo:hi], true)
		}
		if distance != nil {
			s.measure(word[lo:hi], distance[lo:hi])
		}
		if margin != nil {
			s.measureMargins(k, margin[lo:hi])
		}
	}
}
