package clustering

import (
	"math"
	"math/rand/v2"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/random"
	"gossipdex/pkg/vec"
)

// Sample draws evenly from vectors that stream past, by Li's reservoir algorithm L (1994). Which
// places it takes depends only on its size, its seed and the number of vectors.
type Sample struct {
	size    int
	rng     *rand.Rand
	vectors vec.Matrix
	places  []int
	// seen is the number of vectors so far, and next the place of the next one to take.
	seen, next int
	// chance is that of a vector to be taken, once the sample is full.
	chance float64
}

// NewSample starts one of at most size vectors.
func NewSample(size int, seed uint64) *Sample {
	return &Sample{size: size, rng: random.New(seed, "sample", 0), chance: 1}
}

// Add offers the next vectors.
func (s *Sample) Add(x vec.Matrix) {
	first := s.seen
	s.seen += x.Rows()
	for s.size > 0 && s.next < s.seen {
		s.take(x.Slice(s.next-first, s.next-first+1))
		s.next++
		if len(s.places) == s.size {
			s.chance *= math.Exp(-s.rng.ExpFloat64() / float64(s.size))
			s.next += int(s.rng.ExpFloat64() / -math.Log1p(-s.chance))
		}
	}
}

func (s *Sample) take(vector vec.Matrix) {
	s.vectors.Dim = vector.Dim
	if len(s.places) < s.size {
		s.places = append(s.places, s.next)
		s.vectors.Floats = vector.AppendFloats(s.vectors.Floats)
		return
	}
	slot := s.rng.IntN(s.size)
	s.places[slot] = s.next
	vector.AppendFloats(s.vectors.Row(slot)[:0])
}

// Taken gives the vectors in the order in which they came, and their places among all, from 0.
func (s *Sample) Taken() (vectors vec.Matrix, places []int) {
	slots := batch.Range(len(s.places))
	slices.SortFunc(slots, func(a, b int) int { return s.places[a] - s.places[b] })
	vectors.Dim = s.vectors.Dim
	for _, slot := range slots {
		vectors.Floats = append(vectors.Floats, s.vectors.Row(slot)...)
		places = append(places, s.places[slot])
	}
	return vectors, places
}
