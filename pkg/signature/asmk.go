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

// Kind names the encoder.
func (ASMK) Kind() Kind { return KindASMK }

func (e ASMK) settings() map[string]any { return map[string]any{"binary": e.Binary} }

// width is the bytes of a direction.
func (e ASMK) width(dim int) int {
	if e.Binary {
		return dim / 8
	}
	return dim
}

func (e ASMK) encode(bag vec.Matrix, v *vocabulary) search.Sparse {
	width, most := e.width(v.words.Dim), min(bag.Rows(), v.words.Rows())
	s := search.Sparse{Words: make([]uint32, 0, most), Weights: make([]float32, 0, most), Directions: make([]uint8, 0, most*width)}
	for word, residuals := range v.cells(bag, false) {
		sum := sumRows(residuals).Floats
		if linalg.Normalise(sum) == 0 {
			continue
		}
		s.Words, s.Weights = append(s.Words, uint32(word)), append(s.Weights, float32(math.Sqrt(float64(v.weight(word)))))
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
