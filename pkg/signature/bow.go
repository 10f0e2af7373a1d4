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

// KindBoW is the kind of BoW.
var KindBoW = Kind{Name: "bow", Learns: IDF}

// DefaultBoW counts plainly.
func DefaultBoW() BoW { return BoW{Power: 1, Soft: 1} }

// Kind implements Options.
func (BoW) Kind() Kind { return KindBoW }

// Settings implements Options.
func (e BoW) Settings() map[string]any {
	return map[string]any{"power": e.Power, "soft": max(1, e.Soft)}
}

// Dim implements Encoder.
func (BoW) Dim(c *Codebook) int { return c.words.Rows() }

func (e BoW) encode(signature []float32, bag vec.Matrix, c *Codebook) {
	if e.Soft > 1 {
		e.voteSoftly(signature, bag, c)
	} else {
		for _, word := range c.assign(bag) {
			signature[word]++
		}
	}
	raise(signature, e.Power)
	for word := range signature {
		signature[word] *= c.weight(word)
	}
	linalg.Normalise(signature)
}

// softWidth is the rise in squared distance, as a share of the codebook's mean error, that divides a vote by e.
const softWidth = 0.2

func (e BoW) voteSoftly(counts []float32, bag vec.Matrix, c *Codebook) {
	votes := make([]float64, e.Soft)
	width := softWidth * c.spread()
	for _, words := range c.ranker().nearest(bag, e.Soft) {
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
