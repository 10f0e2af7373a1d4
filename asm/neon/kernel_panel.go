package main

const (
	panelRows   = 64
	lineBytes   = 4 * panelRows
	lineVectors = lineBytes / vectorBytes
	// span is how many vectors of a line are worked on together.
	span = 4
	// byteOffset is taken from every byte of a panel, and of the centre, to make it signed.
	byteOffset = 128
)

// eachSpan emits a loop across a line. column counts bytes.
func eachSpan(body func(column register)) { count(immediate(lineBytes), span*vectorBytes, body) }

// loadSpan loads the part of a line from column on.
func loadSpan(line, column register) []vector { return loadRun(line.plus(column, 0), 0, span) }

func centreWord() {
	routine("centreWordNEON", func() {
		out, word, centre := floats.in("out"), floats.in("word"), floats.in("centre")
		minusTwo, squares, largest := float(-2), zeros(chains), zeros(chains)
		sweep(length("word"), anyLength, []array{out, word, centre}, func(s step) {
			v := s.difference(word, centre)
			fmla(squares[s.chain], v, v)
			s.write(fmul(v, v, minusTwo), out)
			fmax(largest[s.chain], largest[s.chain], fabs(v, v))
		})
		storeFirst(total(squares), parameter("squares"))
		storeFirst(fmaxv(fresh(), fold(fmax, largest)), parameter("largest"))
	})
}

func widenRange() {
	routine("widenRangeNEON", func() {
		low, high, x := floats.in("low"), floats.in("high"), floats.in("x")
		sweep(length("x"), anyLength, []array{low, high, x}, func(s step) {
			v := s.read(x)
			s.write(fmin(fresh(), s.read(low), v), low)
			s.write(fmax(v, s.read(high), v), high)
		})
	})
}

func roundWord() {
	routine("roundWordNEON", func() {
		out, x, centre := bytes.in("out"), floats.in("x"), floats.in("centre")
		size, inverse, offset := broadcast(parameter("step")), broadcast(parameter("inverse")), integer(byteOffset)
		lost, squares, products := zeros(chains), zeros(chains), zeros(chains)
		sweep(length("out"), wholeSixteens, []array{out, x, centre}, func(s step) {
			v, m, q := s.read(x), s.read(centre), fresh()
			fcvtns(q, fmul(q, v, inverse))
			fmls(v, size, scvtf(fresh(), q))
			fmla(lost[s.chain], v, v)
			mla(squares[s.chain], q, q)
			mla(products[s.chain], q, sub(m, fcvtns(m, m), offset))
			s.write(q, out)
		})
		storeFirst(total(lost), parameter("lost"))
		storeFirst(addv(fresh(), fold(add, squares)), parameter("squares"))
		storeFirst(addv(fresh(), fold(add, products)), parameter("dot"))
	})
}

// transposeHalf returns the first two columns of four rows of four lanes, or with half 1 the last two.
func transposeHalf(rows []vector, half int) []vector {
	upper, lower := zip[half](fresh(), rows[0], rows[1]), zip[half](fresh(), rows[2], rows[3])
	return []vector{zip2d[0](fresh(), upper, lower), zip2d[1](upper, upper, lower)}
}

func pack() {
	routine("packNEON", func() {
		panel, next, offset := base("panel"), argument("at"), argument("offset")
		count(immediate(lineBytes), vectorBytes, func(column register) {
			to := panel.plus(column, 0)
			rows := several(lanes, func(int) register {
				row := fetch("MOVD.P", next.at(8))
				emit("ADD %s, %s", offset, row)
				return row
			})
			repeat(length("panel"), lanes, func() {
				pieces := several(lanes, func(i int) vector { return loadAs("FMOVQ.P", rows[i].at(vectorBytes)) })
				for i, v := range append(transposeHalf(pieces, 0), transposeHalf(pieces, 1)...) {
					store(v, to.at(i*lineBytes))
				}
				advance(to, lanes*lineBytes)
			})
		})
	})
}

// centrePanel emits the loops that hand each vector of the panel, with 32 bits of the centre, to visit, and store it back.
func centrePanel(e element, visit func(sum, v, centre vector)) {
	norms, panel := argument("norms"), base("panel")
	eachSpan(func(column register) {
		at, centre, sums := panel.plus(column, 0), base("centre"), zeros(span)
		repeat(length("panel"), 1, func() {
			x, m := loadRun(at, 0, span), broadcast(centre.at(0))
			unroll(span, func(i int) { visit(sums[i], x[i], m) })
			storeRun(x, at, 0)
			advance(at, lineBytes)
			advance(centre, 4)
		})
		if e == bytes {
			unroll(span, func(i int) { scvtf(sums[i], sums[i]) })
		}
		storeRun(sums, norms.plus(column, 0), 0)
	})
}

func centreFloats() {
	routine("centreFloatsNEON", func() {
		centrePanel(floats, func(sum, v, centre vector) {
			fsub(v, v, centre)
			fmla(sum, v, v)
		})
	})
}

func centreBytes(level string, addSquares func(sum, v vector)) {
	routine("centreBytes"+level, func() {
		offsets := integer(byteOffset * 0x01010101)
		centrePanel(bytes, func(sum, v, centre vector) {
			addSquares(sum, uabd16b(fresh(), v, centre))
			eor(v, v, offsets)
		})
	})
}

// addSquaresByWidening does the work of UDOT, and spoils v.
func addSquaresByWidening(sum, v vector) {
	low, high := umull(fresh(), v, v), umull2(v, v, v)
	add(sum, sum, addp(low, uaddlp(low, low), uaddlp(high, high)))
}
