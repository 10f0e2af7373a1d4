package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

// result stores a float result with a VEX instruction, which is safe before VZEROUPPER.
func result(i int, move func(...Op), x reg.Register) { move(x, x86.Address(ReturnIndex(i))) }

func (t target) dot() {
	t.function("dot", "(a, b []float32) float32")
	a, b := slice("a"), slice("b")
	result(0, VMOVSS, t.sum(x86.Length("a"), floats, func(s step, sum vector) {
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
	result(0, VMOVSS, t.distance(slice("a"), floats, slice("b"), x86.Length("a")))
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
		"at *[64]*uint8, words []float32, dim int)")
	out, pairs, starts, words, dim := slice("out"), slice("pairs"), pointer("at"), slice("words"), integer("dim")
	countDown(x86.Length("pairs"), 1, func() {
		x := Mem{Base: GP64()}
		MOVLQZX(pairs, x.Base)
		MOVQ(starts.Idx(x.Base, 8), x.Base)
		VMOVSS(t.distance(x, e, row(words, floats, dim, pairs.Offset(4)), dim), out)
		advance(pairs, 8)
		advance(out, 4)
	})
	finish()
}

func (t target) blend() {
	t.function("blend", "(dst, src []float32, t float32)")
	dst, src, share := slice("dst"), slice("src"), t.Broadcast(argument("t"))
	t.sweep(x86.Length("dst"), floats, chains, func(s step) {
		from, to := s.read(dst, floats), s.read(src, floats)
		VSUBPS(from, to, to)
		VFMADD231PS(to, share, from)
		s.write(from, dst, floats)
	})
	finish()
}

func (t target) scale() {
	t.function("scale", "(x []float32, s float32)")
	x, factor := slice("x"), t.Broadcast(argument("s"))
	t.sweep(x86.Length("x"), floats, chains, func(s step) {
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
	t.sweep(x86.Length("x"), floats, 1, func(s step) {
		v, sign := s.read(x, floats), t.Vector()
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
	t.sweep(x86.Length("x"), floats, chains, func(s step) {
		v := s.difference(x, e, word)
		VADDPS(s.read(sum, floats), v, v)
		s.write(v, sum, floats)
	})
	finish()
}
