package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

// markExtrema goes through the layers in order, and marks each scale as soon as it is known, to fit in 16 registers.
// It sees no neighbour beyond a vector's ends, so it marks too many in the first and last lanes.
func (t target) markExtrema() {
	toLeft, toRight := t.neighbourLanes("left", -1), t.neighbourLanes("right", +1)
	signature := fmt.Sprintf("func(marks []uint8, n int, rows *[%d][3][]float32, threshold float32)", layers)
	t.function("markExtrema", signature, func() {
		marks, n, rows, stride := base("marks"), integer(Param("n")), Dereference(Param("rows")), integer(Param("n"))
		SHRQ(U8(3), stride)
		ofThree := func(extreme func(...Op), v ...vector) vector {
			return t.Apply(extreme, v[2], t.Apply(extreme, v[1], v[0]))
		}
		across := func(extreme func(...Op), v vector) vector {
			return ofThree(extreme, v, t.Apply(VPERMPS, v, t.Load(toLeft)), t.Apply(VPERMPS, v, t.Load(toRight)))
		}
		mark := func(scale int, centre vector, highs, lows []vector) {
			extreme := t.where(centre, greaterOrEqual, across(VMAXPS, ofThree(VMAXPS, highs...)))
			extreme = t.either(extreme, t.where(centre, lessOrEqual, across(VMINPS, ofThree(VMINPS, lows...))))
			strong := t.where(t.abs(centre), greaterOrEqual, t.Broadcast(x86.Address(Param("threshold"))))
			at := Mem{Base: marks}
			if scale > 0 {
				at = at.Idx(stride, uint8(scale))
			}
			t.storeBits(t.both(extreme, strong), at)
		}
		loop("columns", n, t.Lanes(), func(x reg.GPVirtual) {
			pixels := func(layer, y int) vector { return t.Load(element(integer(rows.Index(layer).Index(y).Base()), x)) }
			var centres, highs, lows []vector
			previous := x86.Several(3, func(y int) vector { return pixels(0, y) })
			for layer := 1; layer < layers; layer++ {
				differences := x86.Several(3, func(y int) vector {
					sharper := previous[y]
					previous[y] = pixels(layer, y)
					return t.Apply(VSUBPS, sharper, previous[y])
				})
				centres = append(centres, differences[1])
				highs, lows = append(highs, ofThree(VMAXPS, differences...)), append(lows, ofThree(VMINPS, differences...))
				if s := len(centres) - 3; s >= 0 {
					mark(s, centres[s+1], highs[s:], lows[s:])
				}
			}
			ADDQ(U8(t.Lanes()/8), marks)
		})
	})
}

// neighbourLanes is the permutation that gives each lane its neighbour, or itself where it has none.
func (t target) neighbourLanes(name string, direction int) Mem {
	table := GLOBL(name+t.Name, RODATA|NOPTR)
	for lane := range t.Lanes() {
		DATA(4*lane, U32(min(max(lane+direction, 0), t.Lanes()-1)))
	}
	return table
}
