package main

const (
	bearings   = 32
	cells      = 4
	directions = 8
	bins       = cells * cells * directions
)

// vote keeps two whole histograms in registers, one for each voter of a pair, to hide the latency of adding.
func vote() {
	const vectors, voterBytes = bearings / lanes, 8
	const phaseBits, bumpShift = 3, 8 // a bin has 8 angles, and each a bump of 256 bytes
	routine("voteNEON", func() {
		magnitudes, angles, voters, spread := base("magnitudes"), base("angles"), base("voters"), argument("spread")
		sums := [][]vector{zeros(vectors), zeros(vectors)}
		repeat(length("voters"), 2, func() {
			unroll(2, func(half int) {
				index := fetch("MOVWU", voters.at(half*voterBytes))
				weight := fmul(fresh(), loadFirst(voters.at(half*voterBytes+4)), loadFirst(magnitudes.indexed(index, 2)))
				angle, phase := fetch("MOVBU", angles.plus(index, 2).at(0)), newRegister()
				emit("AND $%d, %s, %s", 1<<phaseBits-1, angle, phase)
				bump := spread.plus(phase, bumpShift)
				emit("LSR $%d, %s", phaseBits, angle)
				emit("SUB %s<<2, %s", angle, bump)
				multiplyBy(fmlaFirst)(sums[half], loadRun(bump, 4*bearings, vectors), weight)
			})
			advance(voters, 2*voterBytes)
		})
		unroll(vectors, func(i int) { fadd(sums[0][i], sums[0][i], sums[1][i]) })
		storeRun(sums[0], argument("dst"), 0)
	})
}

// pool keeps a row of cells in registers, a lane for each direction, so that nothing is scattered to memory.
func pool() {
	const cellShift, cellBytes, cellVectors = 5, 4 * directions, directions / lanes
	const rowBytes, rowVectors = cells * cellBytes, cells * cellVectors
	routine("poolNEON", func() {
		magnitudes, angles, side, shares := base("magnitudes"), base("angles"), argument("side"), argument("shares")
		n, rowWeights := length("weights"), base("weights")
		count(n, 1, func(register) {
			sums, columnWeights := zeros(rowVectors), base("weights")
			count(n, 1, func(x register) {
				angle, magnitude := fetch("MOVBU", angles.plus(x, 2).at(0)), loadFirst(magnitudes.indexed(x, 2))
				share := loadRun(shares.plus(angle, cellShift), 0, cellVectors)
				unroll(cellVectors, func(i int) { fmulFirst(share[i], share[i], magnitude) })
				unroll(cells, func(cell int) {
					multiplyBy(fmlaFirst)(sums[cell*cellVectors:][:cellVectors], share, loadFirst(columnWeights.at(cell*cellBytes)))
				})
				advance(columnWeights, rowBytes)
			})
			dst := argument("dst")
			count(immediate(cells), 1, func(register) {
				totals := loadRun(dst, 0, rowVectors)
				multiplyBy(fmlaFirst)(totals, sums, loadFirst(rowWeights.at(0)))
				storeRun(totals, dst, 0)
				advance(dst, rowBytes)
				advance(rowWeights, cellBytes)
			})
			emit("ADD %s<<2, %s", side, magnitudes)
			emit("ADD %s<<2, %s", side, angles)
		})
	})
}

func quantize() {
	const clip, byteScale, tiny = 0.2, 512, 1e-20
	routine("quantizeNEON", func() {
		eachBin := func(widths []int, body func(s step, src array), others ...array) {
			src := floats.from(argument("src"))
			sweep(fetch("MOVD", immediate(bins)), widths, append(others, src), func(s step) { body(s, src) })
		}
		norm := func() vector {
			squares := zeros(chains)
			eachBin(wholeSixteens, func(s step, src array) {
				v := s.read(src)
				fmla(squares[s.chain], v, v)
			})
			return fsqrt(fresh(), total(squares))
		}
		limit, root := fmul(fresh(), norm(), float(clip)), fetch("MOVBU", parameter("root"))
		eachBin(wholeFours, func(s step, src array) {
			v, done := fmin(fresh(), s.read(src), limit), newLabel("rooted")
			emit("CBZ %s, %s", root, done)
			fsqrt(v, v)
			done.place()
			s.write(v, src)
		})
		factor := fdiv(fresh(), float(byteScale), fmax(fresh(), norm(), float(tiny)))
		dst, most := bytes.from(argument("dst")), float(255)
		eachBin(wholeFours, func(s step, src array) {
			v := s.read(src)
			s.write(fcvtns(v, fmin(v, fmul(v, v, factor), most)), dst)
		}, dst)
	})
}
