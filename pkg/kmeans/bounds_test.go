package kmeans

import (
	"math/rand/v2"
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
		bounded += bit(s.pruning.grouped)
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
