package signature

import (
	"math"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

// ASMK makes a search.Sparse: for each word in use, the direction of the sum of its residuals. A
// shared word counts by its inverse document frequency, if that was learnt.
type ASMK struct {
	// Binary keeps only the sign of each coordinate.
	Binary bool
}

// KindASMK is the kind of ASMK.
var KindASMK = Kind{Name: "asmk", Learns: IDF}

// Kind implements Options.
func (ASMK) Kind() Kind { return KindASMK }

// Settings implements Options.
func (e ASMK) Settings() map[string]any { return map[string]any{"binary": e.Binary} }

// Format is that of its signatures, for words of the given dimension. If Binary, that must be a multiple of 8.
func (e ASMK) Format(dim int) search.SparseFormat {
	if e.Binary {
		dim /= 8
	}
	return search.SparseFormat{Width: dim, Binary: e.Binary}
}

// Encode returns the signature of a bag.
func (e ASMK) Encode(bag vec.Matrix, c *Codebook) search.Sparse {
	width := e.Format(c.words.Dim).Width
	most := min(bag.Rows(), c.words.Rows())
	s := search.Sparse{Words: make([]uint32, 0, most), Weights: make([]float32, 0, most), Directions: make([]uint8, 0, most*width)}
	for word, residuals := range c.cells(bag, false) {
		sum := sumRows(residuals).Floats
		if linalg.Normalise(sum) == 0 {
			continue
		}
		s.Words = append(s.Words, uint32(word))
		s.Weights = append(s.Weights, float32(math.Sqrt(float64(c.weight(word)))))
		s.Directions = s.Directions[:len(s.Directions)+width]
		if direction := s.Directions[len(s.Directions)-width:]; e.Binary {
			search.ToSigns(direction, sum)
		} else {
			search.ToBytes(direction, sum)
		}
	}
	linalg.Normalise(s.Weights)
	return s
}
