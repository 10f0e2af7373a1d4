package kernel

import (
	"unsafe"

	"gossipdex/pkg/vec"
)

// resized returns a slice of length n, in s's memory if it has room. Its contents are arbitrary.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}

// reinterpret views the memory of s as elements of another type, which must hold no pointers.
func reinterpret[To, From any](s []From) []To {
	var from From
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// raw is the memory of x, and the number of bytes in a row.
func raw(x *vec.Matrix) (memory []uint8, stride int) {
	if x.Floats == nil { // IsBytes would copy *x, which shows in a loop over rows
		return x.Bytes, x.Dim
	}
	return reinterpret[uint8](x.Floats), 4 * x.Dim
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }

// require stops a caller's mistake before assembly can turn it into a stray read or write.
func require(ok bool, what string) {
	if !ok {
		panic("kernel: " + what)
	}
}
