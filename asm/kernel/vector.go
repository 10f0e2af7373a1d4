package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// result stores a float result with a VEX instruction, which is safe before VZEROUPPER.
func result(i int, move func(...Op), x reg.Register) {
	basic, err := ReturnIndex(i).Resolve()
	if err != nil {
		panic(err)
	}
	move(x, basic.Addr)
}

func (t target) dot() {
	t.function("dot", "(a, b []float32) float32")
	a, b := slice("a"), slice("b")
	result(0, VMOVSS, t.sum(length("a"), floats, func(s step, sum vector) {
		VFMADD231PS(s.read(a, floats), s.read(b, floats), sum)
	}))
	finish()
}

func (t target) distance(a Mem, e element, b Mem, n reg.Register) reg.Register {
	return t.sum(n, floats, func(s step, sum vector) {
		d := s.difference(a, e, b)
		VFMADD231PS(d, d, sum)
	})
}

func (t target) squaredDistance() {
	t.function("squaredDistance", "(a, b []float32) float32")
	result(0, VMOVSS, t.distance(slice("a"), floats, slice("b"), length("a")))
	finish()
}

// row is the address of the row whose 32-bit number is at index, in an array of rows of dim elements.
func row(array Mem, e element, dim Op, index Mem) Mem {
	r := GP64()
	MOVLQZX(index, r)
	IMULQ(dim, r)
	LEAQ(array.Idx(r, uint8(e.size)), r)
	return Mem{Base: r}
}

func (t target) pairDistances(e element) {
	t.function("pairDistances"+e.name, "(out []float32, pairs []struct{ row, word int32 }, "+
		"x []"+e.goType+", words []float32, dim int)")
	out, pairs, x, words, dim := slice("out"), slice("pairs"), slice("x"), slice("words"), integer("dim")
	countDown(length("pairs"), 1, func() {
		VMOVSS(t.distance(row(x, e, dim, pairs), e, row(words, floats, dim, pairs.Offset(4)), dim), out)
		advance(pairs, 8)
		advance(out, 4)
	})
	finish()
}

func (t target) blend() {
	t.function("blend", "(dst, src []float32, t float32)")
	dst, src, share := slice("dst"), slice("src"), t.broadcast(argument("t"))
	t.sweep(length("dst"), floats, chains, func(s step) {
		from, to := s.read(dst, floats), s.read(src, floats)
		VSUBPS(from, to, to)
		VFMADD231PS(to, share, from)
		s.write(from, dst, floats)
	})
	finish()
}

func (t target) scale() {
	t.function("scale", "(x []float32, s float32)")
	x, factor := slice("x"), t.broadcast(argument("s"))
	t.sweep(length("x"), floats, chains, func(s step) {
		v := s.read(x, floats)
		VMULPS(factor, v, v)
		s.write(v, x, floats)
	})
	finish()
}

const signBit = 1 << 31

func (t target) signedSqrt() {
	t.function("signedSqrt", "(x []float32)")
	x, signs := slice("x"), t.constant(signBit)
	t.sweep(length("x"), floats, 1, func(s step) {
		v, sign := s.read(x, floats), t.vector()
		VANDPS(signs, v, sign)
		VXORPS(sign, v, v)
		VSQRTPS(v, v)
		VORPS(sign, v, v)
		s.write(v, x, floats)
	})
	finish()
}

func (t target) addResidual(e element) {
	t.function("addResidual"+e.name, "(sum []float32, x []"+e.goType+", word []float32)")
	sum, x, word := slice("sum"), slice("x"), slice("word")
	t.sweep(length("x"), floats, chains, func(s step) {
		v := s.difference(x, e, word)
		VADDPS(s.read(sum, floats), v, v)
		s.write(v, sum, floats)
	})
	finish()
}

func (t target) broadcastDouble(name string) vector {
	v := t.vector()
	VBROADCASTSD(argument(name), v)
	return v
}

func (t target) addMoments(e element) {
	operands := "x []uint8"
	if e == floats {
		operands = "x, origin []float32"
	}
	t.function("addMoments"+e.name, "(sum []float64, "+operands+", sign float64) float64")
	sum, x, sign := slice("sum"), slice("x"), t.broadcastDouble("sign")
	offset := func(s step) vector { return s.read(x, bytes) }
	if e == floats {
		origin := slice("origin")
		offset = func(s step) vector { return s.difference(x, floats, origin) }
	}
	result(0, VMOVSD, t.sum(length("x"), doubles, func(s step, squares vector) {
		v, total := offset(s), s.read(sum, doubles)
		VFMADD231PD(v, v, squares)
		VFMADD231PD(v, sign, total)
		s.write(total, sum, doubles)
	}))
	finish()
}

func (t target) finishMoments() {
	t.function("finishMoments", "(mean []float32, sum []float64, origin, word []float32, count, share float64) float64")
	mean, sum, origin, word := slice("mean"), slice("sum"), slice("origin"), slice("word")
	count, share := t.broadcastDouble("count"), t.broadcastDouble("share")
	result(0, VMOVSD, t.sum(length("mean"), doubles, func(s step, extra vector) {
		total, from, offset := s.read(sum, doubles), s.read(origin, floats), s.read(word, floats)
		VSUBPD(from, offset, offset)
		VFMADD231PD(total, share, from)
		s.write(from, mean, floats)
		VADDPD(total, total, total)
		VFMSUB231PD(offset, count, total)
		VFMADD231PD(offset, total, extra)
	}))
	finish()
}

const cacheLine = 64

func prefetch() {
	target{}.function("prefetchLines", "(x []uint8)")
	x, n := slice("x"), length("x")
	PREFETCHT0(x.Idx(n, 1).Offset(-1))
	countDown(n, cacheLine, func() {
		PREFETCHT0(x)
		advance(x, cacheLine)
	})
	RET()
}
