package kernel

// addMomentsBytesPlain takes width coordinates of each row, and adds to squares. The last argument is movesAhead.
func addMomentsBytesPlain(squares []float64, sums []int32, moves []Move, x []uint8, width, dim, _ int) {
	for n, m := range moves {
		sum, square := sums[int(m.Cell)*dim:][:width], int32(0)
		for i, b := range x[int(m.Row)*dim:][:width] {
			sum[i] += m.Sign * int32(b)
			square += int32(b) * int32(b)
		}
		squares[n] += float64(square)
	}
}

func addMomentsFloatsPlain(squares, sums []float64, moves []Move, x, origins []float32, dim, _ int) {
	for n, m := range moves {
		sum, origin, square := sums[int(m.Cell)*dim:][:dim], origins[int(m.Cell)*dim:][:dim], 0.0
		for i, f := range x[int(m.Row)*dim:][:dim] {
			v := float64(f) - float64(origin[i])
			sum[i] += float64(m.Sign) * v
			square += v * v
		}
		squares[n] = square
	}
}

func addIntegersPlain(sum []float64, x []int32) {
	for i, v := range x {
		sum[i] += float64(v)
	}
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

// mismatchesPlain is Mismatches. The assembly takes only whole elements of the mask, and at least one.
func mismatchesPlain(mask []uint64, a, b []int32) {
	for m := range mask {
		var bits uint64
		for i := 64 * m; i < min(64*m+64, len(a)); i++ {
			bits |= uint64(nonZero(uint64(a[i]^b[i]))) << (i & 63)
		}
		mask[m] = bits
	}
}
