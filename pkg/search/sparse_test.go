package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func plainASMK(a, b Sparse, width int, areSigns bool) (score float64) {
	direction := func(s Sparse, i int) []uint8 {
		stored := s.Directions[i*width:][:width]
		if !areSigns {
			return stored
		}
		bytes := make([]uint8, 8*width)
		for bit := range bytes {
			bytes[bit] = 127 + 2*(stored[bit/8]>>(bit%8)&1)
		}
		return bytes
	}
	for i, word := range a.Words {
		if j := slices.Index(b.Words, word); j >= 0 {
			score += float64(a.Weights[i]*b.Weights[j]) * math.Pow(max(0, plainScore(Cosine128, direction(a, i), direction(b, j))), 3)
		}
	}
	return score
}

func TestInvertedFileMatchesPairByPair(t *testing.T) {
	const width = 3
	rng := rand.New(rand.NewPCG(1, 2))
	signatures := make([]Sparse, 3*tilePostings+40) // some are empty
	for i := range signatures {
		for _, word := range []uint32{0, 3, 4, 9, 70_000, MaxWords - 1} {
			if s := &signatures[i]; rng.IntN(3) == 0 {
				s.Words, s.Weights = append(s.Words, word), append(s.Weights, rng.Float32())
				s.Directions = append(s.Directions, uint8(rng.Uint32()), uint8(rng.Uint32()), uint8(rng.Uint32()))
			}
		}
	}
	for _, areSigns := range []bool{false, true} {
		index := Invert(signatures, SparseFormat{Width: width, Binary: areSigns})
		asked, skip := 0, func(query, row int) bool { return query == row }
		shortlists, err := Shortlists(index, signatures[:56], Options{Skip: skip})
		if err != nil {
			t.Fatal(err)
		}
		for query, matches := range shortlists {
			asked++
			scores := make([]float64, len(signatures))
			for _, m := range matches {
				scores[m.Row] = float64(m.Score)
			}
			for row, got := range scores {
				want := plainASMK(signatures[query], signatures[row], width, areSigns)
				if row == query {
					want = 0
				}
				if math.Abs(got-want) > 1e-6 {
					t.Fatalf("signs %t: %d scores %g for %d, want %g", areSigns, row, got, query, want)
				}
			}
			if !slices.IsSortedFunc(matches, Compare) || slices.ContainsFunc(matches, func(m Match) bool { return m.Score == 0 }) {
				t.Fatalf("signs %t: query %d got %v", areSigns, query, matches)
			}
		}
		if asked != 56 {
			t.Errorf("answered %d queries", asked)
		}
	}
}
