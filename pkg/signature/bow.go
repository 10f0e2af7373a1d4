package signature

import (
	"math"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/vec"
)

// BoW is the bag of words of Sivic and Zisserman (2003): how often each word is the nearest, times its
// inverse document frequency if that was learnt.
type BoW struct {
	// Power is applied to each count; below 1 it damps repeated patterns.
	Power float64
	// Soft, if above 1, shares each vector's vote among that many nearest words, by a Gaussian of the distance.
	Soft int
}

// Kind implements Encoder.
func (BoW) Kind() Kind { return KindBoW }

func (e BoW) settings() map[string]any {
	return map[string]any{"power": e.Power, "soft": max(1, e.Soft)}
}

func (BoW) dim(v *vocabulary) int { return v.words.Rows() }

func (e BoW) encode(signature []float32, bag vec.Matrix, v *vocabulary) {
	if e.Soft > 1 {
		e.voteSoftly(signature, bag, v)
	} else {
		for _, word := range v.nearest(bag) {
			signature[word]++
		}
	}
	raise(signature, e.Power)
	for word := range signature {
		signature[word] *= v.weight(word)
	}
	linalg.Normalise(signature)
}

// softWidth is the rise in squared distance, as a share of the codebook's mean error, that divides a vote by e.
const softWidth = 0.2

func (e BoW) voteSoftly(counts []float32, bag vec.Matrix, v *vocabulary) {
	votes, width := make([]float64, e.Soft), softWidth*v.spread()
	for _, words := range v.ranker().nearest(bag, e.Soft) {
		total := 0.0
		for i, near := range words {
			votes[i] = math.Exp(min(0, float64(words[0].distance-near.distance)/width))
			total += votes[i]
		}
		for i, near := range words {
			counts[near.word] += float32(votes[i] / total)
		}
	}
}
