package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// pool keeps a row of cells in registers, a lane for each direction, so that nothing is scattered to memory.
func (t target) pool() {
	const cellBytes, rowBytes = 4 * directions, 4 * cells * directions
	signature := fmt.Sprintf("func(dst *[%d]float32, magnitudes []float32, angles []int32, side int, weights [][%d]float32, shares *[%d]float32)",
		bins, cells*directions, turn*directions)
	t.function("pool", signature, func() {
		dst, magnitudes, angles, side := integer(Param("dst")), base("magnitudes"), base("angles"), integer(Param("side"))
		weights, n, shares := base("weights"), length("weights"), integer(Param("shares"))
		rowWeights := base("weights")
		loop("rows", n, 1, func(reg.GPVirtual) {
			sums := each(rowBytes/t.bytes(), func(int) vector { return t.zero() })
			columnWeights := GP64()
			MOVQ(weights, columnWeights)
			loop("columns", n, 1, func(x reg.GPVirtual) {
				angle, share := GP64(), t.vector()
				MOVBQZX(element(angles, x), angle)
				SHLQ(U8(log2(cellBytes)), angle)
				if at := (Mem{Base: shares, Index: angle, Scale: 1}); t.wide() {
					VBROADCASTF32X8(at, share)
				} else {
					VMOVUPS(at, share)
				}
				VMULPS(t.broadcast(element(magnitudes, x)), share, share)
				for i, sum := range sums {
					VFMADD231PS(Mem{Base: columnWeights, Disp: i * t.bytes()}, share, sum)
				}
				ADDQ(U32(rowBytes), columnWeights)
			})
			for cell := range cells {
				weight := t.broadcast(Mem{Base: rowWeights, Disp: cell * cellBytes})
				for i, sum := range sums {
					at := Mem{Base: dst, Disp: cell*rowBytes + i*t.bytes()}
					total := t.load(at)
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
	if t.wide() {
		upper := YMM()
		VEXTRACTF32X8(U8(1), v, upper)
		VADDPS(upper, v.AsY(), v.AsY())
	}
	VEXTRACTF128(U8(1), v.AsY(), half)
	VADDPS(v.AsX(), half, half)
	VHADDPS(half, half, half)
	VHADDPS(half, half, half)
	VSQRTSS(half, half, half)
	return t.broadcast(half)
}

func (t target) quantize() {
	const clip, byteScale, tiny = 0.2, 512, 1e-20
	t.function("quantize", fmt.Sprintf("func(dst *[%d]uint8, src *[%[1]d]float32, root bool)", bins), func() {
		dst, src := integer(Param("dst")), integer(Param("src"))
		norm := func(label string) vector {
			squares := t.zero()
			loop(label, U32(bins), t.lanes, func(i reg.GPVirtual) {
				v := t.load(element(src, i))
				VFMADD231PS(v, v, squares)
			})
			return t.rootOfSum(squares)
		}
		limit := t.apply(VMULPS, t.float(clip), norm("before"))
		root := Load(Param("root"), GP8())
		loop("clip", U32(bins), t.lanes, func(i reg.GPVirtual) {
			v := t.apply(VMINPS, element(src, i), limit)
			TESTB(root, root)
			JZ(LabelRef("store"))
			VSQRTPS(v, v)
			Label("store")
			VMOVUPS(v, element(src, i))
		})
		scale := t.apply(VDIVPS, t.apply(VMAXPS, t.float(tiny), norm("after")), t.load(t.float(byteScale)))
		loop("round", U32(bins), t.lanes, func(i reg.GPVirtual) {
			rounded, out := t.apply(VCVTPS2DQ, t.apply(VMULPS, element(src, i), scale)), Mem{Base: dst, Index: i, Scale: 1}
			if t.wide() {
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
