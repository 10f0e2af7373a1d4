package main

// The offsets of a move's fields, and its size.
const moveRow, moveCell, moveSign, moveBytes = 0, 4, 8, 12

// cacheLine is the shortest of any processor's.
const cacheLine = 64

// rowIn is the row of the matrix in a slice parameter whose 32-bit number is at index.
func (e element) rowIn(slice string, index memory) register {
	cursor := newRegister()
	scope(func() { seekRow(cursor, base(slice), bytesIn(argument("dim"), e), index) })
	return cursor
}

// eachMove emits body for each move, with x at its row and with where its square goes.
func eachMove(x array, body func(move register, square memory)) {
	squares, moves, later, unfetched := base("squares"), base("moves"), base("moves"), length("moves")
	prefetchRows := func(most register) {
		done := newLabel("fetched")
		repeat(most, 1, func() {
			emit("SUBS $1, %s", unfetched)
			emit("BLT %s", done)
			row, n := x.rowIn("x", later.at(moveRow)), bytesIn(argument("dim"), x.element)
			count(n, cacheLine, func(i register) { emit("PRFM %s, PLDL1KEEP", row.plus(i, 0).at(0)) })
			advance(row, -1)
			emit("PRFM %s, PLDL1KEEP", row.plus(n, 0).at(0))
			advance(later, moveBytes)
		})
		done.place()
	}
	prefetchRows(argument("ahead"))
	repeat(length("moves"), 1, func() {
		prefetchRows(fetch("MOVD", immediate(1)))
		emit("MOVD %s, %s", x.rowIn("x", moves.at(moveRow)), x.cursor)
		body(moves, squares.at(0))
		advance(moves, moveBytes)
		advance(squares, 8)
	})
}

func addMomentsBytes() {
	routine("addMomentsBytesNEON", func() {
		x := bytes.from(newRegister())
		eachMove(x, func(move register, square memory) {
			// Integers are moved as floats are.
			sum, sign, squares := floats.from(floats.rowIn("sums", move.at(moveCell))), broadcast(move.at(moveSign)), zeros(chains)
			sweep(argument("width"), anyLength, []array{x, sum}, func(s step) {
				v := s.widen(x)
				mla(squares[s.chain], v, v)
				s.write(mla(s.read(sum), v, sign), sum)
			})
			whole, total := fetch("FMOVS", addv(fresh(), fold(add, squares))), fresh()
			emit("SCVTFWD %s, %s", whole, total)
			emit("FADDD %s, %s", loadAs("FMOVD", square), total)
			emit("FMOVD %s, %s", total, square)
		})
	})
}

func addMomentsFloats() {
	routine("addMomentsFloatsNEON", func() {
		x := floats.from(newRegister())
		eachMove(x, func(move register, square memory) {
			sum, origin := doubles.from(doubles.rowIn("sums", move.at(moveCell))), floats.from(floats.rowIn("origins", move.at(moveCell)))
			sign, squares := broadcast(move.at(moveSign)), zeros(chains)
			fcvtl(sign, scvtf(sign, sign))
			sweep(argument("dim"), []int{2 * lanes, 1}, []array{x, origin, sum}, func(s step) {
				sums, origins := s.readWide(sum), s.readWide(origin)
				for i, v := range s.readWide(x) {
					fsub2d(v, v, origins[i])
					fmla2d(sums[i], sign, v)
					fmla2d(squares[2*s.chain+i], v, v)
				}
				s.writeWide(sums, sum)
			})
			emit("FMOVD %s, %s", totalOfDoubles(squares), square)
		})
	})
}

func finishMoments() {
	routine("finishMomentsNEON", func() {
		mean, sum, origin, word := floats.in("mean"), doubles.in("sum"), floats.in("origin"), floats.in("word")
		members, share, extra := broadcastDouble(parameter("count")), broadcastDouble(parameter("share")), zeros(2)
		sweep(length("sum"), anyShortLength, []array{mean, sum, origin, word}, func(s step) {
			means, offsets := s.readWide(origin), s.readWide(word)
			for i, v := range s.readWide(sum) {
				offset := fsub2d(offsets[i], offsets[i], means[i])
				fmla2d(means[i], v, share)
				fmls2d(fadd2d(v, v, v), members, offset)
				fmls2d(extra[i], offset, v)
			}
			s.writeWide(means, mean)
		})
		emit("FMOVD %s, %s", totalOfDoubles(extra), parameter("extra"))
	})
}
