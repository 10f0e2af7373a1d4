package kernel

import "slices"

// zeroSteps turns the differences that restore gives into the bytes' own values.
var zeroSteps = slices.Repeat([]float32{zeroStep}, 1024)

// Widen writes bytes as floats.
func Widen(dst []float32, bytes []uint8) {
	require(len(dst) == len(bytes), unequalLengths)
	for len(dst) > 0 {
		n := min(len(dst), len(zeroSteps))
		use.restore(dst[:n], zeroSteps[:n], bytes[:n], 1)
		dst, bytes = dst[n:], bytes[n:]
	}
}

// ToBytes writes floats as bytes, and reports whether all are whole numbers from 0 to 255. They must be finite.
func ToBytes(dst []uint8, floats []float32) bool {
	require(len(dst) == len(floats), unequalLengths)
	back := make([]float32, min(len(dst), len(zeroSteps)))
	for len(dst) > 0 {
		n := min(len(dst), len(zeroSteps))
		use.narrow(dst[:n], floats[:n], zeroSteps[:n], 1)
		Widen(back[:n], dst[:n])
		if use.largestGap(back[:n], floats[:n]) != 0 {
			return false
		}
		dst, floats = dst[n:], floats[n:]
	}
	return true
}
