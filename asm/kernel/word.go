package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"gossipdex/asm/x86"
)

func (t target) centreWord() {
	t.function("centreWord", "(out, word, centre []float32) (squares, largest float32)")
	out, word, centre := slice("out"), slice("word"), slice("centre")
	signs, minusTwo, largest := t.constant(signBit), t.constant(math.Float32bits(-2)), t.Zero()
	result(0, VMOVSS, t.sum(x86.Length("word"), floats, func(s step, squares vector) {
		v, size := s.difference(word, floats, centre), t.Vector()
		VFMADD231PS(v, v, squares)
		VMULPS(minusTwo, v, v)
		VANDNPS(v, signs, size)
		VMAXPS(size, largest, largest)
		s.write(v, out, floats)
	}))
	result(1, VMOVSS, t.fold(largest, 4, VMAXPS))
	finish()
}

func (t target) widenRange() {
	t.function("widenRange", "(low, high, x []float32)")
	low, high, x := slice("low"), slice("high"), slice("x")
	t.sweep(x86.Length("x"), floats, chains, func(s step) {
		v, least, most := s.read(x, floats), s.read(low, floats), s.read(high, floats)
		VMINPS(v, least, least)
		VMAXPS(v, most, most)
		s.write(least, low, floats)
		s.write(most, high, floats)
	})
	finish()
}

func (t target) roundWord() {
	t.function("roundWord", "(out []int8, x, centre []float32, step, inverse float32) (lost float32, squares, dot int32)")
	out, x, centre := slice("out"), slice("x"), slice("centre")
	step, inverse := t.Broadcast(argument("step")), t.Broadcast(argument("inverse"))
	lost, squares, dot := t.Zero(), t.Zero(), t.Zero()
	countDown(x86.Length("out"), t.Lanes(), func() {
		v, q, product := t.Load(x), t.Vector(), t.Vector()
		VMULPS(inverse, v, q)
		VCVTPS2DQ(q, q)
		VCVTDQ2PS(q, product)
		VFNMADD231PS(step, product, v)
		VFMADD231PS(v, v, lost)
		VPMULLD(q, q, product)
		VPADDD(product, squares, squares)
		VCVTPS2DQ(centre, product)
		VPMULLD(q, product, product)
		VPADDD(product, dot, dot)
		if t.Wide() {
			VPMOVDB(q, out)
		} else {
			VEXTRACTI128(U8(1), q, v.AsX())
			VPACKSSDW(v.AsX(), q.AsX(), q.AsX())
			VPACKSSWB(q.AsX(), q.AsX(), q.AsX())
			VMOVQ(q.AsX(), out)
		}
		advance(out, t.Lanes())
		advance(x, t.Width)
		advance(centre, t.Width)
	})
	result(0, VMOVSS, t.fold(lost, 4, VADDPS))
	result(1, VMOVSS, t.fold(squares, 4, VPADDD))
	result(2, VMOVSS, t.fold(dot, 4, VPADDD))
	finish()
}
