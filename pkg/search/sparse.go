package search

import (
	"math"
	"slices"
)

// MaxWords bounds the size of the codebook behind sparse signatures.
const MaxWords = 1 << 20

// Sparse is a signature of the aggregated selective match kernel (Tolias, Avrithis and Jégou, 2013).
// Two of them score Σ weight·weight′·max(cos, 0)³ over the words that they share, where cos is the
// cosine of their directions.
type Sparse struct {
	// Words rise. Weights has one for each, and unit length, so that a signature scores 1 with itself.
	Words   []uint32
	Weights []float32
	// Directions has equally many bytes for each word: those of ToBytes or of ToSigns.
	Directions []uint8
}

// ToSigns writes a bit for each coordinate, lowest first, which is set if that is positive.
func ToSigns(dst []uint8, x []float32) {
	for i := range dst {
		dst[i] = 0
		for bit, v := range x[8*i:][:8] {
			dst[i] |= uint8(math.Float32bits(0-v)>>31) << bit // 0 − 0 has no sign
		}
	}
}

// SparseFormat says how the directions of sparse signatures are stored.
type SparseFormat struct {
	// Width is the bytes of one direction.
	Width int
	// Binary directions are those of ToSigns, and the others those of ToBytes.
	Binary bool
}

// Dim is the dimension of a direction.
func (f SparseFormat) Dim() int {
	if f.Binary {
		return 8 * f.Width
	}
	return f.Width
}

// IsValid reports whether s has rising words below MaxWords, each with a direction of so many bytes
// and a weight from 0 to 1.
func (s Sparse) IsValid(width int) bool {
	for i, word := range s.Words {
		if word >= MaxWords || i > 0 && word <= s.Words[i-1] {
			return false
		}
	}
	const rounding = 1e-3
	return len(s.Weights) == len(s.Words) && len(s.Directions) == width*len(s.Words) &&
		!slices.ContainsFunc(s.Weights, func(w float32) bool { return !(w >= 0 && w <= 1+rounding) })
}
