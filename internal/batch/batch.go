// Package batch has what package slices lacks for working on many items at once: cutting them into
// batches of about equal weight, and turning them into a column.
package batch

import (
	"cmp"
	"iter"
	"slices"
)

// Map gives f of each item.
func Map[In, Out any](items []In, f func(In) Out) []Out {
	out := make([]Out, len(items))
	for i := range items {
		out[i] = f(items[i])
	}
	return out
}

// Range gives the numbers from 0 to n-1.
func Range(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// ByWeight yields each batch with the position of its first item. A batch ends with the item that
// brings its weight to the limit, so none is empty.
func ByWeight[T any](items []T, limit int, weight func(T) int) iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		for first, end := 0, 0; first < len(items); first = end {
			for total := 0; end < len(items) && total < limit; end++ {
				total += weight(items[end])
			}
			if !yield(first, items[first:end]) {
				return
			}
		}
	}
}

// SortedSet has each item of some lists once, in order. It is nil if there are none.
func SortedSet[List ~[]T, T cmp.Ordered](lists ...List) List {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
