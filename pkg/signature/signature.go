package signature

import (
	"math"
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Kind names an encoder, and says what it needs to know of a collection.
type Kind struct {
	Name   string
	Learns Statistic
	// UsualAxes bounds the CellAxes that it keeps unless told otherwise; 0 keeps all.
	UsualAxes int
}

func (k Kind) String() string { return k.Name }

// Kinds lists all encoders.
var Kinds = []Kind{KindBoW, KindVLAD, KindVLAT, KindFisher, KindASMK}

// Options is an encoder with its options, dense or sparse.
type Options interface {
	Kind() Kind
	// Settings gives the options by name. Signatures are comparable only if these are equal.
	Settings() map[string]any
}

// Encoder is one way to make dense signatures.
type Encoder interface {
	Options
	// Dim is the dimension of its signatures.
	Dim(*Codebook) int
	// encode fills signature, which is zero, from a bag that is not empty.
	encode(signature []float32, bag vec.Matrix, c *Codebook)
}

// Encode returns a row for each bag: a unit vector, or zeros if the bag is empty. The bags must have
// the dimension of the words.
func Encode(bags []vec.Matrix, c *Codebook, e Encoder) vec.Matrix {
	signatures := linalg.Zeros(len(bags), e.Dim(c))
	parallel.For(len(bags), func(_, i int) {
		if bags[i].Rows() > 0 {
			e.encode(signatures.Row(i), bags[i], c)
		}
	})
	return signatures
}

// normalise finishes a signature that has an equal part for each word.
func normalise(signature []float32, power float64, cellNorm bool, c *Codebook) {
	raise(signature, power)
	if cellNorm {
		for cell := range slices.Chunk(signature, len(signature)/c.words.Rows()) {
			linalg.Normalise(cell)
		}
	}
	linalg.Normalise(signature)
}

// raise applies a power to each coordinate, keeping its sign.
func raise(x []float32, power float64) {
	switch power {
	case 1:
	case 0.5:
		kernel.SignedSqrt(x)
	default:
		for i, v := range x {
			if v != 0 {
				x[i] = float32(math.Copysign(math.Exp(power*math.Log(math.Abs(float64(v)))), float64(v)))
			}
		}
	}
}
