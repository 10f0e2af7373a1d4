package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

// double gives each source pixel 64 bits: its own value in the low half, the midpoint in the high.
func (t target) double() {
	t.function("double", "func(dst []float32, a, b []uint8)", func() {
		dst, a, b, pixels := base("dst"), base("a"), base("b"), x86.Length("dst")
		SHRQ(U8(1), pixels)
		loop("pixels", pixels, t.Lanes()/2, func(x reg.GPVirtual) {
			sum := func(offset int) vector {
				widened := func(row reg.Register) vector {
					return t.Apply(VPMOVZXBQ, Mem{Base: row, Index: x, Scale: 1, Disp: offset})
				}
				return t.Apply(VPADDD, widened(a), widened(b))
			}
			here := sum(0)
			midpoint := t.Apply(VPSLLQ, U8(32), t.Apply(VPADDD, here, sum(1)))
			pairs := t.Apply(VPADDD, midpoint, t.Apply(VPADDD, here, here))
			VMOVUPS(t.Apply(VCVTDQ2PS, pairs), Mem{Base: dst, Index: x, Scale: 8})
		})
	})
}

// blurDown makes as many rows in one pass as the registers allow.
func (t target) blurDown() {
	height := t.Lanes() / 2
	t.function("blurDown", "func(dst []float32, stride, n int, src []float32, starts []int, taps []float32)", func() {
		dst, stride, src, starts := base("dst"), integer(Param("stride")), base("src"), base("starts")
		taps, count := base("taps"), x86.Length("taps")
		loop("passes", U32(band), height, func(reg.GPVirtual) {
			loop("columns", x86.Address(Param("n")), t.Lanes(), func(x reg.GPVirtual) {
				column := GP64()
				LEAQ(element(src, x), column)
				sums := t.filterColumn(height, column, starts, taps, count)
				LEAQ(element(dst, x), column)
				for _, sum := range sums {
					VMOVUPS(sum, Mem{Base: column})
					LEAQ(element(column, stride), column)
				}
			})
			passed := GP64()
			IMUL3Q(U32(height), stride, passed)
			LEAQ(element(dst, passed), dst)
			ADDQ(U8(8*height), starts)
		})
	})
}

// filterColumn keeps two windows of rows in registers, which slide apart as the taps go outwards. A tap then costs two
// loads for all the sums. The loop is unrolled until the windows' registers come round again.
func (t target) filterColumn(height int, column, starts, taps, count reg.Register) (sums []vector) {
	up, down, tap := GP64(), GP64(), GP64()
	LEAQ(Mem{Base: starts, Index: count, Scale: 8, Disp: -8}, up)
	MOVQ(up, down)
	row := func(from reg.Register, i int) Mem {
		start := GP64()
		MOVQ(Mem{Base: from, Disp: 8 * i}, start)
		return element(column, start)
	}
	weight := t.Broadcast(Mem{Base: taps})
	above := x86.Several(height, func(i int) vector { return t.Load(row(up, i)) })
	below := x86.Several(height, func(i int) vector { return t.Apply(VMOVAPS, above[i]) })
	sums = x86.Several(height, func(i int) vector { return t.Apply(VMULPS, weight, above[i]) })
	MOVQ(U32(1), tap)
	Label("taps")
	for step := 1; step <= height; step++ {
		above = append([]vector{above[height-1]}, above[:height-1]...)
		below = append(below[1:], below[0])
		VMOVUPS(row(up, -step), above[0])
		VMOVUPS(row(down, height-1+step), below[height-1])
		VBROADCASTSS(element(taps, tap), weight)
		for i, sum := range sums {
			VFMADD231PS(t.Apply(VADDPS, above[i], below[i]), weight, sum)
		}
		INCQ(tap)
		CMPQ(tap, count)
		JGE(LabelRef("filtered"))
	}
	SUBQ(U8(8*height), up)
	ADDQ(U8(8*height), down)
	JMP(LabelRef("taps"))
	Label("filtered")
	return sums
}

// blurAcross shifts between registers under AVX-512, where every unaligned load would straddle two cache lines.
func (t target) blurAcross() {
	const vectors = 4
	t.function("blurAcross", "func(dst, src, taps []float32)", func() {
		dst, src, taps, count := base("dst"), base("src"), base("taps"), x86.Length("taps")
		loop("columns", x86.Length("dst"), vectors*t.Lanes(), func(x reg.GPVirtual) {
			at := func(i, shift int) Mem { return element(src, x).Offset(4 * (margin + i*t.Lanes() + shift)) }
			shifted := func(i, shift int) vector { return t.Load(at(i, shift)) }
			if t.Wide() {
				held := x86.Several(1+vectors+1, func(i int) vector { return t.Load(at(i-1, 0)) })
				shifted = func(i, shift int) vector {
					first := (1+i)*t.Lanes() + shift
					if shift == 0 {
						return held[1+i]
					}
					return t.Apply(VALIGND, U8(first%t.Lanes()), held[first/t.Lanes()], held[first/t.Lanes()+1])
				}
			}
			weight := t.Broadcast(Mem{Base: taps})
			sums := x86.Several(vectors, func(i int) vector { return t.Apply(VMULPS, shifted(i, 0), weight) })
			for tap := 1; tap <= maxRadius; tap++ {
				CMPQ(count, U8(tap))
				JLE(LabelRef("store"))
				VBROADCASTSS(Mem{Base: taps, Disp: 4 * tap}, weight)
				for i, sum := range sums {
					VFMADD231PS(t.Apply(VADDPS, shifted(i, -tap), shifted(i, tap)), weight, sum)
				}
			}
			Label("store")
			for i, sum := range sums {
				VMOVUPS(sum, element(dst, x).Offset(i*t.Width))
			}
		})
	})
}

func (t target) everyOther() {
	t.function("everyOther", "func(dst, src []float32)", func() {
		dst, src := base("dst"), base("src")
		loop("pixels", x86.Length("dst"), 8, func(x reg.GPVirtual) {
			pairs, evens := Mem{Base: src, Index: x, Scale: 8}, YMM()
			if t.Wide() {
				VPMOVQD(t.Load(pairs), evens)
			} else {
				VPERMPD(U8(0b11_01_10_00), t.Apply(VSHUFPS, evenLanes, pairs.Offset(32), t.Load(pairs)), evens)
			}
			VMOVUPS(evens, element(dst, x))
		})
	})
}
