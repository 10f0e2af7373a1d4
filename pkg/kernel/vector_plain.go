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

// pairDistancesPlain writes the squared distance between each pair's row and its word.
func pairDistancesPlain[T coordinate](out []float32, pairs []pair, at *starts, words []float32, dim int) {
	for i, p := range pairs {
		out[i] = squaredDistancePlain(rowAt[T](at[p.row], 0, dim), words[int(p.word)*dim:])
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
