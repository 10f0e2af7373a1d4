package jpeg

import "gossipdex/pkg/kernel/isa"

const (
	// band is the rows, and groupPixels the columns, that across makes at once.
	band, groupPixels = 8, 16
	// levelShift is the sample that a block of zeros stands for.
	levelShift = 128
	// rounding is a little above a half. Flat blocks often lie midway between two levels, where noise must not decide.
	rounding = 0.5 + 1.0/256
)

// steps is a quantisation table with each row twice over, to fill a vector.
type steps [side][2 * side]float32

// share is what each row of a block's coefficients adds to the target row that starts at some place.
type share struct {
	weights [side]float32
	at      int
}

// kernels has the inner loops for one instruction set, which agree with the plain ones up to rounding. Its methods check
// every bound, as the assembly checks none.
type kernels struct {
	decodeSequential func(r *bitReader, slots []slot, first, end int) int
	transformDown    func(dst []float32, shares []share, src []int16, stride, n int, steps *steps)
	transformAcross  func(dst []uint8, dstStride int, src []float32, srcStride int, weights [][groupPixels]float32)
}

func kernelsFor(level isa.Level) *kernels {
	if k, ok := assembly[level]; ok {
		return k
	}
	return &kernels{decodeSequentialGo, transformDownGo, transformAcrossGo}
}

// down adds n columns of a row of blocks to some rows of dst, and clears them. n is a multiple of two blocks.
func (k *kernels) down(dst []float32, shares []share, src []int16, stride, n int, steps *steps) {
	_, _ = shares[0], src[(side-1)*stride+n-1]
	for _, s := range shares {
		_ = dst[s.at:][n-1]
	}
	k.transformDown(dst, shares, src, stride, n, steps)
}

// across makes a band of a group's pixels, each the sum of a row of src by its column of weights.
func (k *kernels) across(dst []uint8, dstStride int, src []float32, srcStride int, weights [][groupPixels]float32) {
	_, _, _ = weights[0], dst[(band-1)*dstStride+groupPixels-1], src[(band-1)*srcStride+len(weights)-1]
	k.transformAcross(dst, dstStride, src, srcStride, weights)
}

func transformDownGo(dst []float32, shares []share, src []int16, stride, n int, steps *steps) {
	for v := range side {
		row := src[v*stride:][:n]
		for x, coefficient := range row {
			if coefficient == 0 { // as most are
				continue
			}
			value := float32(coefficient) * steps[v][x%side]
			for i := range shares {
				dst[shares[i].at+x] += value * shares[i].weights[v]
			}
		}
		clear(row)
	}
}

func transformAcrossGo(dst []uint8, dstStride int, src []float32, srcStride int, weights [][groupPixels]float32) {
	// A pixel covers few of its group's blocks, and has weights in those where it has one for the mean.
	first := 0
	for x := range groupPixels {
		for first < len(weights) && weights[first][x] == 0 {
			first += side
		}
		end := first
		for end < len(weights) && weights[end][x] != 0 {
			end += side
		}
		for y := range band {
			sum := float32(levelShift + rounding)
			for i, value := range src[y*srcStride:][first:end] {
				sum += value * weights[first+i][x]
			}
			dst[y*dstStride+x] = uint8(min(max(sum, 0), 255))
		}
	}
}
