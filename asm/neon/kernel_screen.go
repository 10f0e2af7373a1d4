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

// eachScored emits body for each entry of the list and its line of scores.
func eachScored(body func(entry memory, scores register)) {
	list, scores := base("list"), base("scores")
	repeat(length("list"), 1, func() {
		body(list.at(0), scores)
		advance(list, 4)
		advance(scores, lineBytes)
	})
}

func sift() {
	routine("siftNEON", func() {
		hits, limit, words, values := base("hits"), argument("limit"), zeros(lineVectors), bitValues()
		filled, seen, contested := fetch("MOVD", immediate(0)), fetch("MOVD", immediate(0)), fetch("MOVD", immediate(0))
		eachScored(func(entry memory, scores register) {
			word := broadcast(entry)
			found := laneBits(values, func(quarter int) (low, high vector) {
				offset := quarter * span * vectorBytes
				within := loadRun(scores, offset, span)
				for i, most := range loadRun(limit, offset, span) {
					bit(words[quarter*span+i], word, fcmge(within[i], most, within[i]))
				}
				return fold(evens8h, within[:2]), fold(evens8h, within[2:])
			})
			// The hit is always written, and kept only if it has lanes.
			emit("STP (%s, %s), %s", found, fetch("MOVWU", entry), hits.plus(filled, 4).at(0))
			emit("CMP $0, %s", found)
			emit("CINC NE, %s, %[1]s", filled)
			again := newRegister()
			emit("AND %s, %s, %s", found, seen, again)
			emit("ORR %s, %s", again, contested)
			emit("ORR %s, %s", found, seen)
		})
		storeRun(words, argument("word"), 0)
		emit("MOVD %s, %s", filled, parameter("count"))
		emit("MOVD %s, %s", contested, parameter("contested"))
	})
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
