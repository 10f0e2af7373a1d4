package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Selectors of VSHUFPS.
const evenLanes, oddLanes = U8(0b10_00_10_00), U8(0b11_01_11_01)

// gatherPairs loads two neighbouring floats from each 64-bit offset.
func (t target) gatherPairs(pix reg.Register, offsets vector) vector {
	pairs := t.zero()
	if t.wide() {
		all := K()
		KXNORW(reg.K0, reg.K0, all)
		VGATHERQPD(element(pix, offsets), all, pairs)
	} else {
		VGATHERQPD(t.load(t.word(math.MaxUint32)), element(pix, offsets), pairs)
	}
	return pairs
}

// resample gathers pixels in pairs, which halves the loads. Widening the offsets shuffles the lanes in just the way that
// splitting the pairs undoes.
func (t target) resample() {
	const plane, frame = "struct{ Pix []float32; Width, Height, Stride, RowMask int }", "struct{ X, Y, StepX, StepY float32 }"
	t.function("resample", "func(dst, us, vs []float32, src *"+plane+", frame *"+frame+")", func() {
		dst, us, vs, src, frame := base("dst"), base("us"), base("vs"), Dereference(Param("src")), Dereference(Param("frame"))
		pix := integer(src.Field("Pix").Base())
		field := func(of gotypes.Component, name string) vector { return t.broadcast(address(of.Field(name))) }
		last := func(name string) vector { return t.apply(VSUBPS, t.float(1), t.apply(VCVTDQ2PS, field(src, name))) }
		right, bottom := last("Width"), last("Height")
		loop("samples", length("dst"), t.lanes, func(i reg.GPVirtual) {
			x, y, stepX, stepY := field(frame, "X"), field(frame, "Y"), field(frame, "StepX"), field(frame, "StepY")
			VFMADD231PS(element(us, i), stepX, x)
			VFNMADD231PS(element(vs, i), stepY, x)
			VFMADD231PS(element(us, i), stepY, y)
			VFMADD231PS(element(vs, i), stepX, y)
			zero := t.zero()
			inside := t.both(t.where(x, less, right), t.where(y, less, bottom))
			inside = t.both(inside, t.where(t.apply(VMINPS, x, y), greaterOrEqual, zero))
			split := func(v vector) (whole, fraction vector) {
				v = t.choose(inside, v, zero)
				whole = t.apply(VCVTTPS2DQ, v)
				return whole, t.apply(VSUBPS, t.apply(VCVTDQ2PS, whole), v)
			}
			column, fx := split(x)
			row, fy := split(y)
			between := func(a, b, fraction vector) vector {
				VFMADD231PS(t.apply(VSUBPS, a, b), fraction, a)
				return a
			}
			along := func(row vector) vector {
				start := t.apply(VPMULLD, field(src, "Stride"), t.apply(VANDPS, field(src, "RowMask"), row))
				offsets := t.apply(VPADDD, column, start)
				low := t.gatherPairs(pix, t.apply(VPUNPCKLDQ, zero, offsets))
				high := t.gatherPairs(pix, t.apply(VPUNPCKHDQ, zero, offsets))
				return between(t.apply(VSHUFPS, evenLanes, high, low), t.apply(VSHUFPS, oddLanes, high, low), fx)
			}
			value := between(along(row), along(t.apply(VPADDD, t.word(1), row)), fy)
			VMOVUPS(t.choose(inside, value, t.load(t.float(float32(math.NaN())))), element(dst, i))
		})
	})
}

// polar takes the arctangent in the first octant and reflects it into place.
func (t target) polar() {
	t.function("polar", "func(magnitudes []float32, angles []int32, patch []float32, side int)", func() {
		magnitudes, angles, above, side := base("magnitudes"), base("angles"), base("patch"), integer(Param("side"))
		level, below := GP64(), GP64()
		LEAQ(element(above, side), level)
		LEAQ(element(level, side), below)
		terms := each(3, func(i int) vector { return t.broadcast(NewDataAddr(Symbol{Name: "·atanTerms"}, 4*i)) })
		zero := t.zero()
		loop("gradients", length("magnitudes"), t.lanes, func(i reg.GPVirtual) {
			dx := t.apply(VSUBPS, element(level, i), t.load(element(level, i).Offset(8)))
			dy := t.apply(VSUBPS, element(above, i).Offset(4), t.load(element(below, i).Offset(4)))
			squared := t.apply(VMULPS, dx, dx)
			VFMADD231PS(dy, dy, squared)
			VMOVUPS(t.apply(VSQRTPS, t.apply(VMAXPS, zero, squared)), element(magnitudes, i)) // this order turns NaN to zero

			ax, ay := t.apply(VANDPS, t.word(math.MaxInt32), dx), t.apply(VANDPS, t.word(math.MaxInt32), dy)
			tangent := t.apply(VDIVPS, t.apply(VMAXPS, ax, ay), t.apply(VMINPS, ax, ay))
			square, series := t.apply(VMULPS, tangent, tangent), t.apply(VMOVAPS, terms[2])
			VFMADD213PS(terms[1], square, series)
			VFMADD213PS(terms[0], square, series)
			angle := t.apply(VMULPS, tangent, series)
			reflect := func(mask reg.Register, about float32) {
				angle = t.choose(mask, t.apply(VSUBPS, angle, t.load(t.float(2*about))), angle)
			}
			reflect(t.where(ay, greater, ax), turn/8)
			reflect(t.where(dx, less, zero), turn/4)
			reflect(t.where(dy, less, zero), turn/2)
			VMOVUPS(t.apply(VANDPS, t.word(turn-1), t.apply(VCVTPS2DQ, angle)), element(angles, i))
		})
	})
}
