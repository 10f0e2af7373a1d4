package main

// zeroStep is the byte that stands for no difference.
const zeroStep = 128

func dot() {
	routine("dotNEON", func() {
		a, b, sums := floats.in("a"), floats.in("b"), zeros(chains)
		sweep(length("a"), anyLength, []array{a, b}, func(s step) { fmla(sums[s.chain], s.read(a), s.read(b)) })
		storeFirst(total(sums), parameter("sum"))
	})
}

// distance emits |a-b|².
func distance(n register, a, b array) vector {
	sums := zeros(chains)
	sweep(n, anyLength, []array{a, b}, func(s step) {
		d := s.difference(a, b)
		fmla(sums[s.chain], d, d)
	})
	return total(sums)
}

func squaredDistance() {
	routine("squaredDistanceNEON", func() {
		storeFirst(distance(length("a"), floats.in("a"), floats.in("b")), parameter("sum"))
	})
}

// seekRow points cursor at the row of a matrix whose 32-bit number is at index.
func seekRow(cursor, matrix, rowBytes register, index memory) register {
	emit("MOVWU %s, %s", index, cursor)
	emit("MADD %s, %s, %s, %[3]s", rowBytes, matrix, cursor)
	return cursor
}

// bytesIn turns a number of elements into their size.
func bytesIn(n register, e element) register {
	if e != bytes {
		emit("LSL $%d, %s", e.shift, n)
	}
	return n
}

func pairDistances(e element) {
	routine("pairDistances"+e.name+"NEON", func() {
		out, pairs, starts, words := base("out"), base("pairs"), argument("at"), base("words")
		wordBytes := bytesIn(argument("dim"), floats)
		x, word := e.from(newRegister()), floats.from(newRegister())
		repeat(length("pairs"), 1, func() {
			emit("MOVD %s, %s", starts.indexed(fetch("MOVWU", pairs.at(0)), 3), x.cursor)
			seekRow(word.cursor, words, wordBytes, pairs.at(4))
			storeFirst(distance(argument("dim"), x, word), out.at(0))
			advance(out, 4)
			advance(pairs, 8)
		})
	})
}

func blend() {
	routine("blendNEON", func() {
		dst, src, t := floats.in("dst"), floats.in("src"), broadcast(parameter("t"))
		sweep(length("dst"), anyLength, []array{dst, src}, func(s step) {
			v, way := s.read(dst), s.read(src)
			s.write(fmla(v, t, fsub(way, way, v)), dst)
		})
	})
}

func scale() {
	routine("scaleNEON", func() {
		x, by := floats.in("x"), broadcast(parameter("s"))
		sweep(length("x"), anyLength, []array{x}, func(s step) { s.write(fmul(fresh(), s.read(x), by), x) })
	})
}

func signedSqrt() {
	routine("signedSqrtNEON", func() {
		x, sign := floats.in("x"), integer(1<<31)
		sweep(length("x"), anyShortLength, []array{x}, func(s step) {
			v, root := s.read(x), fresh()
			fsqrt(root, fabs(root, v))
			s.write(bit(root, v, sign), x)
		})
	})
}

func addResidual(e element) {
	routine("addResidual"+e.name+"NEON", func() {
		sum, x, word := floats.in("sum"), e.in("x"), floats.in("word")
		sweep(length("x"), anyLength, []array{sum, x, word}, func(s step) {
			v := s.difference(x, word)
			s.write(fadd(v, v, s.read(sum)), sum)
		})
	})
}

func largestGap() {
	routine("largestGapNEON", func() {
		a, b, largest := floats.in("a"), floats.in("b"), zeros(chains)
		sweep(length("a"), anyLength, []array{a, b}, func(s step) {
			fmax(largest[s.chain], largest[s.chain], fabd(fresh(), s.read(a), s.read(b)))
		})
		storeFirst(fmaxv(fresh(), fold(fmax, largest)), parameter("largest"))
	})
}

func narrow() {
	routine("narrowNEON", func() {
		steps, x, known := bytes.in("steps"), floats.in("x"), floats.in("known")
		inverse, middle := broadcast(parameter("inverse")), integer(zeroStep)
		sweep(length("x"), anyShortLength, []array{steps, x, known}, func(s step) {
			v := s.difference(x, known)
			fcvtns(v, fmul(v, v, inverse))
			s.write(add(v, v, middle), steps)
		})
	})
}

func restore() {
	routine("restoreNEON", func() {
		dst, known, steps := floats.in("dst"), floats.in("known"), bytes.in("steps")
		unit, middle := broadcast(parameter("unit")), float(zeroStep)
		sweep(length("dst"), anyShortLength, []array{dst, known, steps}, func(s step) {
			v := s.read(steps)
			s.write(fmla(s.read(known), unit, fsub(v, v, middle)), dst)
		})
	})
}
