package main

const (
	scales = 3
	layers = scales + 3
)

// stack holds, for four columns at one scale, the samples and the extremes of the nine above, below and at each.
type stack struct{ centre, high, low vector }

// markExtrema takes eight columns at a time. It sees no neighbour beyond them, so it marks too many in the first and last.
func markExtrema() {
	const sliceBytes = 24
	routine("markExtremaNEON", func() {
		marks, stride, table := base("marks"), argument("n"), argument("rows")
		emit("LSR $3, %s", stride)
		rows := several(3*layers, func(i int) register { return fetch("MOVD", table.at(i*sliceBytes)) })
		above := broadcast(parameter("threshold"))
		below, values := fneg(fresh(), above), pattern(0x0008_0004_0002_0001, 0x0080_0040_0020_0010)
		repeat(argument("n"), 2*lanes, func() {
			left, right, at := nextStacks(rows), nextStacks(rows), fetch("MOVD", marks)
			unroll(scales, func(s int) {
				l, r := left[s], right[s]
				widen(fmax, l.high, r.high, above)
				widen(fmin, l.low, r.low, below)
				found := evens8h(fresh(), l.extreme(), r.extreme())
				emit("MOVB %s, %s", fetch("FMOVS", addv8h(found, and(found, found, values))), at.at(0))
				emit("ADD %s, %s", stride, at)
			})
			advance(marks, 1)
		})
	})
}

// nextStacks reads four columns of every row, and returns a stack for each scale.
func nextStacks(rows []register) []stack {
	stacks := several(scales, func(int) stack { return stack{fresh(), fresh(), fresh()} })
	read := func(into []vector, layer int) {
		for y, v := range into {
			emit("FMOVQ.P %s, %s", rows[3*layer+y].at(vectorBytes), v)
		}
	}
	scope(func() {
		sharper, blurred := freshOnes(3), freshOnes(3)
		read(sharper, 0)
		unroll(layers-1, func(level int) {
			read(blurred, level+1)
			d, high, low := sharper, fresh(), fresh()
			if level < scales {
				high, low = stacks[level].high, stacks[level].low
			}
			unroll(3, func(y int) { fsub(d[y], blurred[y], sharper[y]) })
			fmax(high, fmax(high, d[0], d[1]), d[2])
			fmin(low, fmin(low, d[0], d[1]), d[2])
			for s := max(level-2, 0); s < min(level, scales); s++ {
				fmax(stacks[s].high, stacks[s].high, high)
				fmin(stacks[s].low, stacks[s].low, low)
				if s == level-1 {
					move(stacks[s].centre, d[1])
				}
			}
			sharper, blurred = blurred, sharper
		})
	})
	return stacks
}

// widen replaces each of eight lanes by the extreme of itself, its neighbours and bound.
func widen(extreme instruction, left, right, bound vector) {
	scope(func() {
		nextToLeft := extreme(fresh(), ext12(fresh(), bound, left), ext4(fresh(), left, right))
		nextToRight := extreme(fresh(), ext12(fresh(), left, right), ext4(fresh(), right, bound))
		extreme(left, extreme(left, left, bound), nextToLeft)
		extreme(right, extreme(right, right, bound), nextToRight)
	})
}

// extreme gives the lanes whose centre reaches high or low, and spoils those.
func (s stack) extreme() vector {
	return orr(s.high, fcmge(s.high, s.centre, s.high), fcmge(s.low, s.low, s.centre))
}
