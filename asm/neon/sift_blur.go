package main

const (
	band   = 8
	margin = 16
	// filterVectors is how many vectors of a row are filtered together.
	filterVectors = 8
)

func double() {
	const pixels = 8
	routine("doubleNEON", func() {
		dst, a, b := base("dst"), base("a"), base("b")
		repeat(length("dst"), 2*pixels, func() {
			sum := func(offset int) vector {
				return uaddl(fresh(), loadAs("FMOVD", a.at(offset)), loadAs("FMOVD", b.at(offset)))
			}
			here := sum(0)
			midpoints := add8h(fresh(), here, sum(1))
			add8h(here, here, here)
			unroll(2, func(half int) {
				v := zip8h[half](fresh(), here, midpoints)
				storeRun([]vector{scvtf(fresh(), uxtl(fresh(), v)), scvtf(v, uxtl2(v, v))}, dst, half*2*vectorBytes)
			})
			advance(a, pixels)
			advance(b, pixels)
			advance(dst, 4*2*pixels)
		})
	})
}

// filter writes to dst the run at centre and those on either side, weighed by the taps. sides gives the runs at a distance.
func filter(dst, centre, taps, tapCount register, sides func(distance register) (before, after register)) {
	sums, weight := loadRun(centre, 0, filterVectors), loadFirst(taps.at(0))
	unroll(filterVectors, func(i int) { fmulFirst(sums[i], sums[i], weight) })
	distance, again := fetch("MOVD", immediate(1)), newLabel("taps")
	again.place()
	before, after := sides(distance)
	weight, others := loadFirst(taps.indexed(distance, 2)), loadRun(after, 0, filterVectors)
	for i, v := range loadRun(before, 0, filterVectors) {
		fmlaFirst(sums[i], fadd(v, v, others[i]), weight)
	}
	advance(distance, 1)
	emit("CMP %s, %s", tapCount, distance)
	emit("BLT %s", again)
	storeRun(sums, dst, 0)
}

// blurDown finishes a strip of columns before the next, so that the band's rows share their sources in the cache.
func blurDown() {
	routine("blurDownNEON", func() {
		dst, stride, src, taps, tapCount := base("dst"), argument("stride"), base("src"), base("taps"), length("taps")
		middle := base("starts").plus(tapCount, 3)
		advance(middle, -8)
		count(argument("n"), filterVectors*lanes, func(x register) {
			from, to := src.plus(x, 2), dst.plus(x, 2)
			count(immediate(band), 1, func(y register) {
				starts := middle.plus(y, 3)
				row := func(start memory) register { return from.plus(fetch("MOVD", start), 2) }
				filter(to, row(starts.at(0)), taps, tapCount, func(distance register) (before, after register) {
					return row(starts.indexed(fetch("NEG", distance), 3)), row(starts.indexed(distance, 3))
				})
				emit("ADD %s<<2, %s", stride, to)
			})
		})
	})
}

func blurAcross() {
	routine("blurAcrossNEON", func() {
		dst, src, taps, tapCount := base("dst"), base("src"), base("taps"), length("taps")
		advance(src, 4*margin)
		count(length("dst"), filterVectors*lanes, func(x register) {
			centre := src.plus(x, 2)
			filter(dst.plus(x, 2), centre, taps, tapCount, func(distance register) (before, after register) {
				return centre.plus(fetch("NEG", distance), 2), centre.plus(distance, 2)
			})
		})
	})
}

func everyOther() {
	routine("everyOtherNEON", func() {
		dst, src := base("dst"), base("src")
		repeat(length("dst"), 2*lanes, func() {
			v := loadRun(src, 0, 4)
			storeRun([]vector{fold(evens, v[:2]), fold(evens, v[2:])}, dst, 0)
			advance(dst, 2*vectorBytes)
			advance(src, 4*vectorBytes)
		})
	})
}
