package kernel

import (
	"unsafe"

	"gossipdex/pkg/vec"
)

// Prefetch starts bringing a row of x into the cache.
func Prefetch(x *vec.Matrix, row int) {
	memory, stride := x.Memory(), x.RowBytes()
	use.prefetchLines(memory[row*stride:][:stride])
}

// Ahead is memory that will be read next. A search asks for a chunk of it with each word that it
// scores, so that fetching overlaps arithmetic. The addresses are hints, and are never read through.
type Ahead []uintptr

const chunkBytes = 128

// With appends the rows of x from lo up to hi.
func (a Ahead) With(x *vec.Matrix, lo, hi int) Ahead {
	memory, stride := x.Memory(), x.RowBytes()
	return a.with(memory[lo*stride : hi*stride])
}

func (a Ahead) with(memory []uint8) Ahead {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	for at := 0; at < len(memory); at += chunkBytes {
		a = append(a, start+uintptr(at))
	}
	return a
}
