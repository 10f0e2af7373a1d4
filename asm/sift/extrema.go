package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// envelope goes through the layers in order, and writes each scale as soon as it is known, to fit in 16 registers.
func (t target) envelope() {
	t.function("envelope", fmt.Sprintf("func(dst []float32, stride, n int, rows *[%d][3][]float32)", layers), func() {
		dst, stride, rows := base("dst"), integer(Param("stride")), Dereference(Param("rows"))
		loop("columns", integer(Param("n")), t.lanes, func(x reg.GPVirtual) {
			out := GP64()
			LEAQ(element(dst, x), out)
			write := func(v vector) {
				VMOVUPS(v, Mem{Base: out})
				LEAQ(element(out, stride), out)
			}
			pixels := func(layer, y int) vector { return t.load(element(integer(rows.Index(layer).Index(y).Base()), x)) }
			ofThree := func(extreme func(...Op), v []vector) vector {
				return t.apply(extreme, v[2], t.apply(extreme, v[1], v[0]))
			}
			var centres, highs, lows []vector
			previous := each(3, func(y int) vector { return pixels(0, y) })
			for layer := 1; layer < layers; layer++ {
				differences := each(3, func(y int) vector {
					sharper := previous[y]
					previous[y] = pixels(layer, y)
					return t.apply(VSUBPS, sharper, previous[y])
				})
				centres = append(centres, differences[1])
				highs, lows = append(highs, ofThree(VMAXPS, differences)), append(lows, ofThree(VMINPS, differences))
				if s := len(centres) - 3; s >= 0 {
					write(centres[s+1])
					write(ofThree(VMAXPS, highs[s:]))
					write(ofThree(VMINPS, lows[s:]))
				}
			}
		})
	})
}

// peaks gathers the tests of a whole block into one word, so that it branches once a block.
func (t target) peaks() {
	const block = 64
	t.function("peaks", "func(found []int32, centre, high, low []float32, threshold float32) int", func() {
		found, centre, high, low, count := base("found"), base("centre"), base("high"), base("low"), GP64()
		floor := t.broadcast(address(Param("threshold")))
		ceiling := t.apply(VSUBPS, floor, t.zero())
		XORQ(count, count)
		loop("blocks", length("centre"), block, func(x reg.GPVirtual) {
			hits := GP64()
			XORQ(hits, hits)
			for lane := 0; lane < block; lane += t.lanes {
				value := t.load(element(centre, x).Offset(4 * lane))
				reaches := func(row reg.Register, extreme func(...Op), bound vector, predicate U8) reg.GPVirtual {
					for column := range 3 {
						bound = t.apply(extreme, element(row, x).Offset(4*(lane+column)), bound)
					}
					return t.bitsOf(t.where(value, predicate, bound))
				}
				bits := reaches(high, VMAXPS, floor, greaterOrEqual)
				ORQ(reaches(low, VMINPS, ceiling, lessOrEqual), bits)
				SHLQ(U8(lane), bits)
				ORQ(bits, hits)
			}
			JZ(LabelRef("listed"))
			Label("hit")
			column := GP64()
			TZCNTQ(hits, column)
			ADDQ(x, column)
			MOVL(column.As32(), element(found, count))
			INCQ(count)
			BLSRQ(hits, hits)
			JNZ(LabelRef("hit"))
			Label("listed")
		})
		Store(count, ReturnIndex(0))
	})
}
