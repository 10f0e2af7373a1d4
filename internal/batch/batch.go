// Package batch cuts a slice into batches of about equal weight, such as the bytes that they will take.
package batch

import "iter"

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
