package clustering

import (
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/random"
	"gossipdex/pkg/vec"
)

// Sample draws evenly from vectors that stream past.
type Sample struct {
	reservoir *random.Reservoir
	vectors   vec.Matrix
	places    []int
}

// NewSample starts one of at most size vectors.
func NewSample(size int, seed uint64) *Sample {
	return &Sample{reservoir: random.NewReservoir(size, seed)}
}

// Add offers the next vectors.
func (s *Sample) Add(x vec.Matrix) {
	first := s.reservoir.Seen()
	s.vectors.Dim = x.Dim
	for row, slot := range s.reservoir.Offer(x.Rows()) {
		if slot == len(s.places) {
			s.places = append(s.places, 0)
			s.vectors.Floats = append(s.vectors.Floats, make([]float32, x.Dim)...)
		}
		s.places[slot] = first + row
		x.Slice(row, row+1).AppendFloats(s.vectors.Row(slot)[:0])
	}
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
