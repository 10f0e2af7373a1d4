package main

// The offsets of the fields of a slack.
const (
	slackGrow = 4 * iota
	slackPerNorm
	slackTiny
	slackRounding
	slackShare
	slackStretch
)

func reach() {
	routine("reachNEON", func() {
		slack, nought, one := argument("s"), zero(fresh()), float(1)
		field := func(offset int) vector { return broadcast(slack.at(offset)) }
		grow, perNorm, tiny := field(slackGrow), field(slackPerNorm), field(slackTiny)
		rounding, share, stretch := field(slackRounding), field(slackShare), field(slackStretch)
		radius, limit, floor := floats.from(argument("radius")), floats.from(argument("limit")), floats.from(argument("floor"))
		lowest, norms := floats.from(argument("lowest")), floats.from(argument("norms"))
		sweep(fetch("MOVD", immediate(panelRows)), wholeFours, []array{radius, limit, floor, lowest, norms}, func(s step) {
			norm, r := s.read(norms), s.read(lowest)
			noise := fmla(move(fresh(), tiny), perNorm, norm)
			fadd(r, fadd(r, r, norm), noise)
			fsqrt(r, fmul(r, fmax(r, r, nought), grow))

			size := fsqrt(fresh(), norm)
			fadd(size, size, one)
			fadd(size, fadd(size, size, size), r)
			relative := fmla(move(fresh(), r), share, size)
			fmin(r, fadd(r, r, rounding), fmul(relative, relative, stretch))
			s.write(fmul(r, r, grow), radius)

			s.write(fsub(norm, norm, noise), floor)
			s.write(fmla(fneg(norm, norm), r, r), limit)
		})
	})
}

// bitValues is what laneBits takes: the value of each byte's bit in a group of eight.
func bitValues() vector { return pattern(0x80402010_08040201, 0x80402010_08040201) }

// laneBits gathers 64 comparisons into the bits of a register. sixteen gives a quarter of them, in two vectors of
// 16-bit lanes.
func laneBits(values vector, sixteen func(quarter int) (low, high vector)) register {
	quarters := freshOnes(4)
	unroll(len(quarters), func(i int) {
		low, high := sixteen(i)
		and(quarters[i], evens16b(low, low, high), values)
	})
	all := fold(addp16b, quarters)
	return fetch("FMOVD", addp16b(all, all, all))
}

// wordsPerSet is how many places share a line of bits.
const wordsPerSet = 32

func sift() {
	routine("siftNEON", func() {
		values, one, most := bitValues(), integer(1), broadcast(parameter("most"))
		crowded := laneBits(values, func(quarter int) (low, high vector) {
			counts := zeros(span)
			scope(func() { siftSpan(quarter*span*vectorBytes, counts, one) })
			for _, count := range counts {
				cmgt(count, count, most)
			}
			return fold(evens8h, counts[:2]), fold(evens8h, counts[2:])
		})
		emit("MOVD %s, %s", crowded, parameter("crowded"))
	})
}

// siftSpan sifts the lanes from offset on, and counts their places.
func siftSpan(offset int, counts []vector, one vector) {
	lines, scores, left := base("sets"), base("scores"), length("scores")
	limits, places, sets, place, flag := loadRun(argument("limit"), offset, span), zeros(span), freshOnes(span), zero(fresh()), fresh()
	again, n := newLabel("set"), newRegister()
	again.place()
	for _, set := range sets {
		zero(set)
	}
	move(flag, one)
	emit("MOVD $%d, %s", wordsPerSet, n)
	emit("CMP %s, %s", n, left)
	emit("CSEL LT, %s, %s, %[2]s", left, n)
	repeat(n, 1, func() {
		unroll(span, func(i int) {
			within := load(scores.at(offset + i*vectorBytes))
			fcmge(within, limits[i], within)
			bit(places[i], place, within)
			sub(counts[i], counts[i], within)
			orr(sets[i], sets[i], and(within, within, flag))
		})
		add(place, place, one)
		add(flag, flag, flag)
		advance(scores, lineBytes)
	})
	storeRun(sets, lines, offset)
	advance(lines, lineBytes)
	emit("SUBS $%d, %s", wordsPerSet, left)
	emit("BGT %s", again)
	storeRun(places, argument("place"), offset)
}

func gains() {
	routine("gainsNEON", func() {
		out, scores, ceiling, weight, nought := base("out"), base("scores"), argument("ceiling"), argument("weight"), zero(fresh())
		repeat(length("out"), 1, func() {
			sums := zeros(span)
			eachSpan(func(column register) {
				ceilings, weights := loadSpan(ceiling, column), loadSpan(weight, column)
				for i, v := range loadSpan(scores, column) {
					fmax(v, fsub(v, ceilings[i], v), nought)
					fmla(sums[i], weights[i], v)
				}
			})
			storeFirst(total(sums), out.at(0))
			advance(out, 4)
			advance(scores, lineBytes)
		})
	})
}
