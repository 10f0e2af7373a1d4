package batch

import (
	"maps"
	"reflect"
	"testing"
)

func TestABatchEndsWithTheItemThatFillsIt(t *testing.T) {
	got := maps.Collect(ByWeight([]int{2, 3, 9, 1, 1, 4, 1}, 5, func(n int) int { return n }))
	if want := map[int][]int{0: {2, 3}, 2: {9}, 3: {1, 1, 4}, 6: {1}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
