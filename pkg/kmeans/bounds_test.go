package kmeans

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/vec"
)

func TestBoundsRestWhileWordsLeapAndThenReturn(t *testing.T) {
	const k = 200
	rng := rand.New(rand.NewPCG(6, 1))
	x := clumpedRows(rng, 2*minCellRows*k, 32, 0)
	s, bounded := NewShard(vec.Blocks{x}), 0
	for pass := range 30 {
		s.Assign(x.Slice(pass*k, (pass+1)*k))
		if s.pruning.grouped {
			bounded++
		}
	}
	if bounded > 15 {
		t.Errorf("%d of 30 passes used bounds in vain", bounded)
	}
	for range 30 {
		s.Assign(x.Slice(0, k))
	}
	if assignChecked(t, s, x, x.Slice(0, k)); !s.pruning.grouped {
		t.Error("bounds stay unused though the words stand still")
	}
}

func TestMarginsSkipSettledVectorsAndNoOthers(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 1))
	floats := clumpedRows(rng, 2*taskRows+100, 3, 0)
	for _, x := range []vec.Matrix{floats, truncatedToBytes(floats)} {
		for _, k := range []int{1, 12} {
			s, words, used := NewShard(raggedBlocks(rng, x)), floats.Slice(0, k), 0
			for pass := range 40 {
				words.Floats = assignChecked(t, s, x, words).Mean
				if pass > 0 && slices.Max(s.pruning.margins.credit) > 0 {
					used++
				}
				if pass%10 == 9 {
					words.Floats[rng.IntN(len(words.Floats))] += float32(2 * pass)
				}
			}
			if used < 20 {
				t.Errorf("K %d: only %d passes of 40 used margins", k, used)
			}
		}
	}
}
