// Package signature turns an image's bag of descriptors into a signature by way of a codebook, learns
// what the encoders need to know of a collection, and shortens and describes signatures for an index.
package signature

import (
	"math"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/model"
	"gossipdex/pkg/vec"
)

// Kind names an encoder.
type Kind string

// The encoders.
const (
	KindBoW    Kind = "bow"
	KindVLAD   Kind = "vlad"
	KindVLAT   Kind = "vlat"
	KindFisher Kind = "fisher"
	KindASMK   Kind = "asmk"
)

// Kinds lists them all.
var Kinds = []Kind{KindBoW, KindVLAD, KindVLAT, KindFisher, KindASMK}

// Uses returns the part of s that the encoder reads.
func (k Kind) Uses(s model.Statistics) model.Statistics {
	switch k {
	case KindBoW, KindASMK:
		return model.Statistics{IDF: s.IDF}
	case KindVLAD, KindVLAT:
		return model.Statistics{Axes: s.Axes, AxisVariances: s.AxisVariances}
	default:
		return model.Statistics{Prior: s.Prior, Mean: s.Mean, Variances: s.Variances}
	}
}

// recipe is an encoder and its options.
type recipe interface {
	Kind() Kind
	settings() map[string]any
}

// Encoder is one way to make dense signatures. All give unit vectors, or a zero vector for an empty bag.
type Encoder interface {
	recipe
	dim(*vocabulary) int
	// encode fills signature, which is zero, from a bag that is not empty.
	encode(signature []float32, bag vec.Matrix, v *vocabulary)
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
