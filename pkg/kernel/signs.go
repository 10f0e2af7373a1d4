package kernel

// SignBits is the dimension of the vectors that SignDots takes.
const SignBits = 128

// SignDots multiplies one vector with many whose coordinates are ±1. A byte of x stands for its difference from 128, which
// is cut to ±63. signs has 16 bytes for each of out: a bit for each coordinate, lowest first, set for +1.
func SignDots(out []int16, signs []uint8, x *[SignBits]uint8) {
	require(len(signs) == len(out)*SignBits/8, unequalLengths)
	if len(out) > 0 {
		use.signDots(out, signs, x)
	}
}

// signReach lets two coordinates, raised by it, be added in a byte.
const signReach = 63

func signDotsPlain(out []int16, signs []uint8, x *[SignBits]uint8) {
	// sums has the product of each four coordinates with each pattern of signs.
	var sums [SignBits / 4][16]int16
	total := int16(0)
	for i, b := range x {
		value := min(max(int16(b)-zeroStep, -signReach), signReach)
		total += value
		group, bit := &sums[i/4], 1<<(i%4)
		for lower := range bit {
			group[bit|lower] = group[lower] + 2*value
		}
	}
	for i := range out {
		sum := -total
		for at, b := range (*[SignBits / 8]uint8)(signs[i*SignBits/8:]) {
			sum += sums[2*at][b%16] + sums[2*at+1][b/16]
		}
		out[i] = sum
	}
}
