package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

// pool keeps a row of cells in registers, a lane for each direction, so that nothing is scattered to memory.
func (t target) pool() {
	const cellBytes, rowBytes = 4 * directions, 4 * cells * directions
	signature := fmt.Sprintf("func(dst *[%d]float32, magnitudes []float32, angles []int32, side int, weights [][%d]float32, shares *[%d]float32)",
		bins, cells*directions, turn*directions)
	t.function("pool", signature, func() {
		dst, magnitudes, angles, side := integer(Param("dst")), base("magnitudes"), base("angles"), integer(Param("side"))
		weights, n, shares := base("weights"), x86.Length("weights"), integer(Param("shares"))
		rowWeights := base("weights")
		loop("rows", n, 1, func(reg.GPVirtual) {
			sums := x86.Several(rowBytes/t.Width, func(int) vector { return t.Zero() })
			columnWeights := GP64()
			MOVQ(weights, columnWeights)
			loop("columns", n, 1, func(x reg.GPVirtual) {
				angle, share := GP64(), t.Vector()
				MOVBQZX(element(angles, x), angle)
				SHLQ(U8(log2(cellBytes)), angle)
				if at := (Mem{Base: shares, Index: angle, Scale: 1}); t.Wide() {
					VBROADCASTF32X8(at, share)
				} else {
					VMOVUPS(at, share)
				}
				VMULPS(t.Broadcast(element(magnitudes, x)), share, share)
				for i, sum := range sums {
					VFMADD231PS(Mem{Base: columnWeights, Disp: i * t.Width}, share, sum)
				}
				ADDQ(U32(rowBytes), columnWeights)
			})
			for cell := range cells {
				weight := t.Broadcast(Mem{Base: rowWeights, Disp: cell * cellBytes})
				for i, sum := range sums {
					at := Mem{Base: dst, Disp: cell*rowBytes + i*t.Width}
					total := t.Load(at)
					VFMADD231PS(sum, weight, total)
					VMOVUPS(total, at)
				}
			}
			ADDQ(U32(rowBytes), rowWeights)
			LEAQ(element(magnitudes, side), magnitudes)
			LEAQ(element(angles, side), angles)
		})
	})
}

// rootOfSum puts the square root of the sum of v's lanes in every lane.
func (t target) rootOfSum(v vector) vector {
	half := XMM()
	if t.Wide() {
		upper := YMM()
		VEXTRACTF32X8(U8(1), v, upper)
		VADDPS(upper, v.AsY(), v.AsY())
	}
	VEXTRACTF128(U8(1), v.AsY(), half)
	VADDPS(v.AsX(), half, half)
	VHADDPS(half, half, half)
	VHADDPS(half, half, half)
	VSQRTSS(half, half, half)
	return t.Broadcast(half)
}

func (t target) quantize() {
	const clip, byteScale, tiny = 0.2, 512, 1e-20
	t.function("quantize", fmt.Sprintf("func(dst *[%d]uint8, src *[%[1]d]float32, root bool)", bins), func() {
		dst, src := integer(Param("dst")), integer(Param("src"))
		norm := func(label string) vector {
			squares := t.Zero()
			loop(label, U32(bins), t.Lanes(), func(i reg.GPVirtual) {
				v := t.Load(element(src, i))
				VFMADD231PS(v, v, squares)
			})
			return t.rootOfSum(squares)
		}
		limit := t.Apply(VMULPS, t.float(clip), norm("before"))
		root := Load(Param("root"), GP8())
		loop("clip", U32(bins), t.Lanes(), func(i reg.GPVirtual) {
			v := t.Apply(VMINPS, element(src, i), limit)
			TESTB(root, root)
			JZ(LabelRef("store"))
			VSQRTPS(v, v)
			Label("store")
			VMOVUPS(v, element(src, i))
		})
		scale := t.Apply(VDIVPS, t.Apply(VMAXPS, t.float(tiny), norm("after")), t.Load(t.float(byteScale)))
		loop("round", U32(bins), t.Lanes(), func(i reg.GPVirtual) {
			rounded, out := t.Apply(VCVTPS2DQ, t.Apply(VMULPS, element(src, i), scale)), Mem{Base: dst, Index: i, Scale: 1}
			if t.Wide() {
				VPMOVUSDB(rounded, out)
				return
			}
			packed := XMM()
			VEXTRACTI128(U8(1), rounded, packed)
			VPACKSSDW(packed, rounded.AsX(), packed)
			VPACKUSWB(packed, packed, packed)
			VMOVQ(packed, out)
		})
	})
}
