package parallel

import (
	"errors"
	"runtime"
	"slices"
	"testing"
)

func TestForVisitsEachIndexOnce(t *testing.T) {
	visits, byWorker := make([]int, 1000), make([]int, Workers())
	For(len(visits), func(worker, i int) {
		visits[i]++
		byWorker[worker]++ // the race detector checks that workers do not overlap
	})
	if slices.Min(visits) != 1 || slices.Max(visits) != 1 {
		t.Errorf("visits %v", visits)
	}
}

func TestMapKeepsOrderAndStopsAtAnError(t *testing.T) {
	errSeven := errors.New("seven")
	square := func(i int) (int, error) {
		for range 100 * (10 - i) { // later items finish first
			runtime.Gosched()
		}
		if i == 7 {
			return 0, errSeven
		}
		return i * i, nil
	}
	var got []int
	var last error
	for n, err := range Map(Items([]int{1, 2, 3, 7, 4}), 4, square) {
		got, last = append(got, n), err
	}
	if !slices.Equal(got, []int{1, 4, 9, 0}) || !errors.Is(last, errSeven) {
		t.Errorf("got %v, %v", got, last)
	}
}
