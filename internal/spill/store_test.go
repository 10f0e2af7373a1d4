package spill

import (
	"reflect"
	"slices"
	"testing"

	"gossipdex/pkg/vec"
)

func TestMatricesPastTheBudgetComeBackFromDisk(t *testing.T) {
	store := NewStore(heapShare * 1000)
	var given, kept []vec.Matrix
	for i := range 40 {
		m := vec.Matrix{Dim: 3, Bytes: slices.Repeat([]uint8{uint8(i), 1, 2}, 10*i)}
		if i%2 == 1 {
			m = m.Widened()
		}
		back := vec.Blocks{m}
		err := store.Keep(back)
		if err != nil || store.OnDisk() != (canMap && i >= 5) {
			t.Fatalf("matrix %d: on disk %t, %v", i, store.OnDisk(), err)
		}
		given, kept = append(given, m), append(kept, back[0])
	}
	if !reflect.DeepEqual(given, kept) {
		t.Error("the matrices changed")
	}
}
