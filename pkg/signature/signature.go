// Package signature turns an image's bag of descriptors into one vector, by way of a codebook.
package signature

import (
	"math"
	"slices"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Encoder is one way to make signatures. All give unit vectors, or a zero vector for an empty bag.
type Encoder interface {
	// Settings holds the encoder's name, under "encoder", and its options.
	Settings() map[string]any
	// Dim is the length of a signature over the given words.
	Dim(words vec.Matrix) int
	// Encode fills signature, which is zero, from a bag and the nearest word of each of its vectors.
	Encode(signature []float32, bag, words vec.Matrix, nearest []int32)
}

// BoW is the bag of words of Sivic and Zisserman (2003): how often each word is the nearest.
type BoW struct {
	// Power is applied to each count; below 1 it damps repeated patterns.
	Power float64
}

// Settings implements Encoder.
func (e BoW) Settings() map[string]any { return map[string]any{"encoder": "bow", "power": e.Power} }

// Dim implements Encoder.
func (BoW) Dim(words vec.Matrix) int { return words.Rows() }

// Encode implements Encoder.
func (e BoW) Encode(signature []float32, _, _ vec.Matrix, nearest []int32) {
	for _, word := range nearest {
		signature[word]++
	}
	raise(signature, e.Power)
	normalise(signature)
}

// VLAD (Jégou et al., 2010) holds for each word μ the sum of x − μ over the vectors x of its cell:
// the gossip paper's equation 16, which is this with Power 1 and no CellNorm.
type VLAD struct {
	// Power is applied to each coordinate, keeping its sign.
	Power float64
	// CellNorm gives each cell the same length, so that no texture dominates
	// (Arandjelović and Zisserman, 2013).
	CellNorm bool
}

// Settings implements Encoder.
func (e VLAD) Settings() map[string]any {
	return map[string]any{"encoder": "vlad", "power": e.Power, "cell_norm": e.CellNorm}
}

// Dim implements Encoder.
func (VLAD) Dim(words vec.Matrix) int { return len(words.Floats) }

// Encode implements Encoder.
func (e VLAD) Encode(signature []float32, bag, words vec.Matrix, nearest []int32) {
	kernel.AddResiduals(signature, bag, words, nearest)
	raise(signature, e.Power)
	if e.CellNorm {
		for cell := range slices.Chunk(signature, words.Dim) {
			normalise(cell)
		}
	}
	normalise(signature)
}

func raise(x []float32, power float64) {
	switch power {
	case 1:
	case 0.5:
		kernel.SignedSqrt(x)
	default:
		for i, v := range x {
			if v != 0 {
				x[i] = float32(math.Copysign(math.Pow(math.Abs(float64(v)), power), float64(v)))
			}
		}
	}
}

func normalise(x []float32) {
	square := float64(kernel.Dot(x, x))
	if square < 1e-30 || square > 1e30 { // float32 may have lost it
		square = 0
		for _, v := range x {
			square += float64(v) * float64(v)
		}
	}
	if square > 0 {
		kernel.Scale(x, float32(min(1/math.Sqrt(square), math.MaxFloat32)))
	}
}
