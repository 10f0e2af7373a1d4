package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"gossipdex/asm/x86"
)

// zeroStep is the byte that stands for no difference.
const zeroStep = 128

func (t target) largestGap() {
	t.function("largestGap", "(a, b []float32) float32")
	a, b, magnitude, largest := slice("a"), slice("b"), t.constant(signBit-1), t.Zero()
	t.sweep(x86.Length("a"), floats, 1, func(s step) {
		gap := s.difference(a, floats, b)
		VANDPS(magnitude, gap, gap)
		VMAXPS(gap, largest, largest)
	})
	result(0, VMOVSS, t.fold(largest, 4, VMAXPS))
	finish()
}

func (t target) narrow() {
	t.function("narrow", "(steps []uint8, x, known []float32, inverse float32)")
	steps, x, known := slice("steps"), slice("x"), slice("known")
	inverse, zero := t.Broadcast(argument("inverse")), t.constant(zeroStep)
	t.sweep(x86.Length("x"), floats, 1, func(s step) {
		v := s.difference(x, floats, known)
		VMULPS(inverse, v, v)
		VCVTPS2DQ(v, v)
		VPADDD(zero, v, v)
		switch to := s.at(steps, bytes); {
		case s.single:
			VPEXTRB(U8(0), v.AsX(), to)
		case s.mask != nil:
			VPMOVDB(v, s.mask, to)
		case t.Wide():
			VPMOVDB(v, to)
		default:
			high := XMM()
			VEXTRACTI128(U8(1), v, high)
			VPACKSSDW(high, v.AsX(), v.AsX())
			VPACKUSWB(v.AsX(), v.AsX(), v.AsX())
			VMOVQ(v.AsX(), to)
		}
	})
	finish()
}

func (t target) restore() {
	t.function("restore", "(dst, known []float32, steps []uint8, unit float32)")
	dst, known, steps := slice("dst"), slice("known"), slice("steps")
	unit, zero := t.Broadcast(argument("unit")), t.constant(math.Float32bits(zeroStep))
	t.sweep(x86.Length("dst"), floats, 1, func(s step) {
		v, sum := s.read(steps, bytes), s.read(known, floats)
		VSUBPS(zero, v, v)
		VFMADD231PS(unit, v, sum)
		s.write(sum, dst, floats)
	})
	finish()
}
