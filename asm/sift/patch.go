package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

// Selectors of VSHUFPS.
const evenLanes, oddLanes = U8(0b10_00_10_00), U8(0b11_01_11_01)

// gatherPairs loads two neighbouring floats from each of the offsets in memory. Plain loads beat the gather instructions.
func (t target) gatherPairs(pix reg.Register, offsets Mem) (firsts, seconds vector) {
	pixel := func(lane int) Mem {
		offset := GP64()
		MOVL(offsets.Offset(4*lane), offset.As32())
		return element(pix, offset)
	}
	// Each 128 bits of half 0 take the first two pairs of four, and those of half 1 the others.
	halves := x86.Several(2, func(half int) vector {
		pairs := t.Vector()
		for quarter := range t.Lanes() / 4 {
			two := pairs.AsX()
			if quarter > 0 {
				two = XMM()
			}
			VMOVSD(pixel(4*quarter+2*half), two)
			VMOVHPS(pixel(4*quarter+2*half+1), two, two)
			if quarter > 0 && t.Wide() {
				VINSERTF32X4(U8(quarter), two, pairs, pairs)
			} else if quarter > 0 {
				VINSERTF128(U8(quarter), two, pairs, pairs)
			}
		}
		return pairs
	})
	return t.Apply(VSHUFPS, evenLanes, halves[1], halves[0]), t.Apply(VSHUFPS, oddLanes, halves[1], halves[0])
}

// resample makes two passes, since one would be a chain of dependent steps too long for the processor to overlap.
func (t target) resample() {
	const plane, frame = "struct{ Pix []float32; Width, Height, Stride, RowMask int }", "struct{ X, Y, StepX, StepY float32 }"
	t.function("resample", "func(dst, us, vs, scratch []float32, src *"+plane+", frame *"+frame+")", func() {
		dst, n, scratch, src := base("dst"), x86.Length("dst"), base("scratch"), Dereference(Param("src"))
		eachVector := func(label string, body func(i reg.GPVirtual, at places)) {
			cursor := GP64()
			MOVQ(scratch, cursor)
			part := func(i int) Mem { return Mem{Base: cursor, Disp: i * t.Width} }
			loop(label, n, t.Lanes(), func(i reg.GPVirtual) {
				body(i, places{upper: part(0), lower: part(1), fx: part(2), fy: part(3)})
				ADDQ(U32(4*t.Width), cursor)
			})
		}
		eachVector("locate", t.locator(src, Dereference(Param("frame"))))
		pix := integer(src.Field("Pix").Base())
		eachVector("interpolate", func(i reg.GPVirtual, at places) {
			between := func(a, b vector, fraction Mem) vector {
				VFMADD231PS(fraction, t.Apply(VSUBPS, a, b), a)
				return a
			}
			along := func(offsets Mem) vector {
				left, right := t.gatherPairs(pix, offsets)
				return between(left, right, at.fx)
			}
			VMOVUPS(between(along(at.upper), along(at.lower), at.fy), element(dst, i))
		})
	})
}

// places is where a vector of samples lies: the offsets of the pixels above and below on the left, and the fractions of a
// pixel beyond those. A sample outside the plane has the first pixel's offsets and NaN for fx.
type places struct{ upper, lower, fx, fy Mem }

// locator emits its set-up, and returns the body of the loop that places the samples.
func (t target) locator(src, frame gotypes.Component) func(i reg.GPVirtual, at places) {
	us, vs := base("us"), base("vs")
	field := func(of gotypes.Component, name string) vector { return t.Broadcast(x86.Address(of.Field(name))) }
	last := func(name string) vector { return t.Apply(VSUBPS, t.float(1), t.Apply(VCVTDQ2PS, field(src, name))) }
	right, bottom, zero := last("Width"), last("Height"), t.Zero()
	return func(i reg.GPVirtual, at places) {
		x, y, stepX, stepY := field(frame, "X"), field(frame, "Y"), field(frame, "StepX"), field(frame, "StepY")
		VFMADD231PS(element(us, i), stepX, x)
		VFNMADD231PS(element(vs, i), stepY, x)
		VFMADD231PS(element(us, i), stepY, y)
		VFMADD231PS(element(vs, i), stepX, y)
		inside := t.both(t.where(x, less, right), t.where(y, less, bottom))
		inside = t.both(inside, t.where(t.Apply(VMINPS, x, y), greaterOrEqual, zero))
		split := func(v vector) (whole, fraction vector) {
			whole = t.Apply(VCVTTPS2DQ, t.choose(inside, v, zero))
			return whole, t.Apply(VSUBPS, t.Apply(VCVTDQ2PS, whole), v)
		}
		column, fx := split(x)
		row, fy := split(y)
		offsets := func(row vector) vector {
			return t.Apply(VPADDD, column, t.Apply(VPMULLD, field(src, "Stride"), t.Apply(VANDPS, field(src, "RowMask"), row)))
		}
		VMOVUPS(offsets(row), at.upper)
		VMOVUPS(offsets(t.Apply(VPADDD, t.word(1), row)), at.lower)
		VMOVUPS(t.choose(inside, fx, t.Load(t.float(float32(math.NaN())))), at.fx)
		VMOVUPS(fy, at.fy)
	}
}

// polar takes the arctangent in the first octant and reflects it into place.
func (t target) polar() {
	t.function("polar", "func(magnitudes []float32, angles []int32, patch []float32, side int)", func() {
		magnitudes, angles, above, side := base("magnitudes"), base("angles"), base("patch"), integer(Param("side"))
		level, below := GP64(), GP64()
		LEAQ(element(above, side), level)
		LEAQ(element(level, side), below)
		terms := x86.Several(3, func(i int) vector { return t.Broadcast(NewDataAddr(Symbol{Name: "·atanTerms"}, 4*i)) })
		zero := t.Zero()
		loop("gradients", x86.Length("magnitudes"), t.Lanes(), func(i reg.GPVirtual) {
			dx := t.Apply(VSUBPS, element(level, i), t.Load(element(level, i).Offset(8)))
			dy := t.Apply(VSUBPS, element(above, i).Offset(4), t.Load(element(below, i).Offset(4)))
			squared := t.Apply(VMULPS, dx, dx)
			VFMADD231PS(dy, dy, squared)
			VMOVUPS(t.Apply(VSQRTPS, t.Apply(VMAXPS, zero, squared)), element(magnitudes, i)) // this order turns NaN to zero

			ax, ay := t.abs(dx), t.abs(dy)
			tangent := t.Apply(VDIVPS, t.Apply(VMAXPS, ax, ay), t.Apply(VMINPS, ax, ay))
			square, series := t.Apply(VMULPS, tangent, tangent), t.Apply(VMOVAPS, terms[2])
			VFMADD213PS(terms[1], square, series)
			VFMADD213PS(terms[0], square, series)
			angle := t.Apply(VMULPS, tangent, series)
			reflect := func(mask reg.Register, about float32) {
				angle = t.choose(mask, t.Apply(VSUBPS, angle, t.Load(t.float(2*about))), angle)
			}
			reflect(t.where(ay, greater, ax), turn/8)
			reflect(t.where(dx, less, zero), turn/4)
			reflect(t.where(dy, less, zero), turn/2)
			VMOVUPS(t.Apply(VANDPS, t.word(turn-1), t.Apply(VCVTPS2DQ, angle)), element(angles, i))
		})
	})
}
