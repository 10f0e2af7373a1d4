package kernel

import "math"

type coordinate interface{ uint8 | float32 }

func dotPlain(a, b []float32) float32 {
	var sum float64
	for i, v := range a {
		sum += float64(v) * float64(b[i])
	}
	return float32(sum)
}

// wideDistance is |a-b|² in float64, where the square of no float32 underflows.
func wideDistance[T coordinate](a []T, b []float32) (sum float64) {
	for i, v := range a {
		d := float64(v) - float64(b[i])
		sum += d * d
	}
	return sum
}

func squaredDistancePlain[T coordinate](a []T, b []float32) float32 {
	return float32(wideDistance(a, b))
}

// pairDistancesPlain writes the squared distance between each pair's row of x and its word.
func pairDistancesPlain[T coordinate](out []float32, pairs []pair, x []T, words []float32, dim int) {
	for i, p := range pairs {
		out[i] = squaredDistancePlain(x[int(p.row)*dim:][:dim], words[int(p.word)*dim:])
	}
}

func blendPlain(dst, src []float32, t float32) {
	for i, v := range dst {
		dst[i] += t * (src[i] - v)
	}
}

func scalePlain(x []float32, s float32) {
	for i := range x {
		x[i] *= s
	}
}

func signedSqrtPlain(x []float32) {
	for i, v := range x {
		x[i] = float32(math.Copysign(math.Sqrt(math.Abs(float64(v))), float64(v)))
	}
}

func addResidualPlain[T coordinate](sum []float32, x []T, word []float32) {
	for i, v := range x {
		sum[i] += float32(v) - word[i]
	}
}

func addMomentsBytesPlain(sum []float64, x []uint8, sign float64) (squares float64) {
	for i, b := range x {
		v := float64(b)
		sum[i] += sign * v
		squares += v * v
	}
	return squares
}

func addMomentsFloatsPlain(sum []float64, x, origin []float32, sign float64) (squares float64) {
	for i := range x {
		v := float64(x[i]) - float64(origin[i])
		sum[i] += sign * v
		squares += v * v
	}
	return squares
}

// finishMomentsPlain is FinishMoments, given share = 1/count.
func finishMomentsPlain(mean []float32, sum []float64, origin, word []float32, count, share float64) (extra float64) {
	for i, total := range sum {
		mean[i] = float32(float64(origin[i]) + total*share)
		offset := float64(word[i]) - float64(origin[i])
		extra += offset * (count*offset - 2*total)
	}
	return extra
}
