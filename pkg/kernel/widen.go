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

// ByteDistance measures bytes against floats without widening them first. It serves one goroutine at a time.
type ByteDistance struct {
	at   starts
	pair [1]pair
	out  [1]float32
}

// Squared is the SquaredDistance of the widened bytes, to the bit. There must be at least one.
func (d *ByteDistance) Squared(bytes []uint8, floats []float32) float32 {
	require(len(bytes) == len(floats), unequalLengths)
	d.at[0] = &bytes[0]
	use.pairDistancesBytes(d.out[:], d.pair[:], &d.at, floats, len(floats))
	return d.out[0]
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
