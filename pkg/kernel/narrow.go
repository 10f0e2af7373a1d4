package kernel

import "math"

// zeroStep is the byte that stands for no difference.
const zeroStep = 128

// Narrow writes x − known as whole numbers of a unit, a byte each, and returns that unit. It is a
// power of two, so that Restore rounds only once and gives the same bits on every processor.
func Narrow(steps []uint8, x, known []float32) (unit float32) {
	require(len(steps) == len(x) && len(known) == len(x), unequalLengths)
	const leastUnit = 0x1p-120
	_, exponent := math.Frexp(max(float64(use.largestGap(x, known))/(zeroStep-1), leastUnit/2))
	unit = float32(math.Ldexp(1, exponent))
	use.narrow(steps, x, known, 1/unit)
	return unit
}

// Restore undoes Narrow, to within half a unit.
func Restore(dst, known []float32, steps []uint8, unit float32) {
	require(len(steps) == len(dst) && len(known) == len(dst), unequalLengths)
	use.restore(dst, known, steps, unit)
}

func largestGapPlain(a, b []float32) (largest float32) {
	for i, v := range a {
		largest = max(largest, v-b[i], b[i]-v)
	}
	return largest
}

func narrowPlain(steps []uint8, x, known []float32, inverse float32) {
	for i, v := range x {
		steps[i] = uint8(zeroStep + math.RoundToEven(float64((v-known[i])*inverse)))
	}
}

func restorePlain(dst, known []float32, steps []uint8, unit float32) {
	for i, step := range steps {
		dst[i] = known[i] + unit*(float32(step)-zeroStep)
	}
}
