package kernel

import "gossipdex/pkg/vec"

const unequalLengths = "vectors of unequal lengths"

// Dot is the inner product of a and b.
func Dot(a, b []float32) float32 {
	require(len(a) == len(b), unequalLengths)
	return use.dot(a, b)
}

// SquaredDistance is |a-b|².
func SquaredDistance(a, b []float32) float32 {
	require(len(a) == len(b), unequalLengths)
	return use.squaredDistance(a, b)
}

// Blend moves dst the share t of the way to src: dst += t·(src-dst).
func Blend(dst, src []float32, t float32) {
	require(len(dst) == len(src), unequalLengths)
	use.blend(dst, src, t)
}

// Scale multiplies x by s.
func Scale(x []float32, s float32) { use.scale(x, s) }

// SignedSqrt replaces each element by the root of its magnitude, with its sign.
func SignedSqrt(x []float32) { use.signedSqrt(x) }

// AddResiduals adds x[i] - words[word[i]] to row word[i] of sums, for each row i of x in turn.
func AddResiduals(sums []float32, x, words vec.Matrix, word []int32) {
	rows, dim := x.Rows(), words.Dim
	require(len(word) >= rows && len(sums) >= len(words.Floats) && (rows == 0 || x.Dim == dim), unequalLengths)
	for i, j := range word[:rows] {
		at := int(j) * dim
		sum, centre := sums[at:at+dim], words.Floats[at:at+dim]
		if x.IsBytes() {
			use.addResidualBytes(sum, x.Bytes[i*dim:][:dim], centre)
		} else {
			use.addResidualFloats(sum, x.Floats[i*dim:][:dim], centre)
		}
	}
}
