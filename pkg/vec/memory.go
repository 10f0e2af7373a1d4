package vec

import "unsafe"

// RowBytes is the size of one vector.
func (m Matrix) RowBytes() int {
	if m.IsBytes() {
		return m.Dim
	}
	return 4 * m.Dim
}

// Memory is the elements as they lie in memory.
func (m Matrix) Memory() []byte {
	if m.IsBytes() {
		return m.Bytes
	}
	return Reinterpret[byte](m.Floats)
}

// Over returns a matrix of m's dimension and element type in other memory, which must be aligned for that type.
func (m Matrix) Over(memory []byte) Matrix {
	if m.IsBytes() {
		return Matrix{Dim: m.Dim, Bytes: memory}
	}
	return Matrix{Dim: m.Dim, Floats: Reinterpret[float32](memory)}
}

// Reinterpret views the memory of s as elements of another type, which must hold no pointers.
func Reinterpret[To, From any](s []From) []To {
	var from From
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// Resized returns a slice of length n: s with whatever it held if it has room, and otherwise zeros.
func Resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}

// CeilDiv is how many runs of d hold n items.
func CeilDiv(n, d int) int { return (n + d - 1) / d }
