package main

import "math"

// eachScored emits body for each entry of the list and its line of scores.
func eachScored(body func(entry memory, scores register)) {
	list, scores := base("list"), base("scores")
	repeat(length("list"), 1, func() {
		body(list.at(0), scores)
		advance(list, 4)
		advance(scores, lineBytes)
	})
}

func measureGaps() {
	routine("measureGapsNEON", func() {
		gaps, terms, floor, radius := base("gaps"), base("terms"), argument("floor"), argument("radius")
		tiny, understate, perUnit := broadcast(parameter("tiny")), broadcast(parameter("understate")), broadcast(parameter("perUnit"))
		nought, widest, infinity := zero(fresh()), float(math.MaxUint16), float(float32(math.Inf(1)))
		eachScored(func(entry memory, scores register) {
			least := several(span, func(int) vector { return move(fresh(), infinity) })
			eachSpan(func(column register) {
				squares, floors, radii := loadSpan(scores, column), loadSpan(floor, column), loadSpan(radius, column)
				unroll(span, func(i int) {
					v := squares[i]
					fmax(v, fadd(v, v, floors[i]), tiny)
					beyond := fmla(fneg(radii[i], radii[i]), lowRoot(v), understate)
					fmin(least[i], least[i], beyond)
				})
			})
			gap := fminv(fresh(), fold(fmin, least))
			fsub(gap, gap, loadFirst(termOf(terms, entry).at(termRounding)))
			fmin(gap, fmax(gap, fmul(gap, gap, perUnit), nought), widest)
			emit("MOVH %s, %s", fetch("FMOVS", fcvtzs(gap, gap)), gaps.indexed(fetch("MOVWU", entry), 1))
		})
	})
}

// lowRoot replaces positive values by their roots to about 15 bits. Rounding aside, a Newton step never overshoots.
func lowRoot(v vector) vector {
	inverse := frsqrte(fresh(), v)
	fmul(v, v, inverse)
	return fmul(v, v, frsqrts(inverse, v, inverse))
}

func measureMargins() {
	routine("measureMarginsNEON", func() {
		understate, keep := broadcast(parameter("understate")), broadcast(parameter("keep"))
		nought, infinity := zero(fresh()), float(float32(math.Inf(1)))
		eachSpan(func(column register) {
			unscored := func(int) vector { return move(fresh(), infinity) }
			first, second, scores := several(span, unscored), several(span, unscored), base("scores").plus(column, 0)
			repeat(length("scores"), 1, func() {
				for i, v := range loadRun(scores, 0, span) {
					fmin(second[i], second[i], fmax(fresh(), first[i], v))
					fmin(first[i], first[i], v)
				}
				advance(scores, lineBytes)
			})
			floors, margins := loadSpan(argument("floor"), column), loadSpan(argument("radius"), column)
			for i, v := range second {
				fsqrt(v, fmax(v, fadd(v, v, floors[i]), nought))
				fmla(fneg(margins[i], margins[i]), v, understate)
				fmul(margins[i], margins[i], keep)
			}
			storeRun(margins, argument("margin").plus(column, 0), 0)
		})
	})
}

func shrinkGaps() {
	const gapsPerMask = 64
	routine("shrinkGapsNEON", func() {
		closed, gaps, drift, values := base("closed"), base("gaps"), base("drift"), bitValues()
		rise := dup8h(fresh(), loadAs("FMOVD", argument("rise")))
		repeat(length("gaps"), gapsPerMask, func() {
			mask := laneBits(values, func(quarter int) (low, high vector) {
				offset := quarter * 2 * vectorBytes
				left := loadRun(gaps, offset, 2)
				for i, by := range loadRun(drift, offset, 2) {
					uqsub8h(left[i], uqsub8h(left[i], left[i], by), rise)
				}
				storeRun(left, gaps, offset)
				return isZero8h(left[0], left[0]), isZero8h(left[1], left[1])
			})
			emit("MOVD.P %s, %s", mask, closed.at(8))
			advance(gaps, 2*gapsPerMask)
			advance(drift, 2*gapsPerMask)
		})
	})
}

func mergeGaps() {
	routine("mergeGapsNEON", func() {
		dst, src := base("dst"), base("src")
		repeat(length("dst"), span*vectorBytes/2, func() {
			least := loadRun(dst, 0, span)
			for i, v := range loadRun(src, 0, span) {
				umin8h(least[i], least[i], v)
			}
			storeRun(least, dst, 0)
			advance(dst, span*vectorBytes)
			advance(src, span*vectorBytes)
		})
	})
}
