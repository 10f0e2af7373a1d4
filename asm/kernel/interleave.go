package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"gossipdex/asm/x86"
)

func interleave() {
	const columns, sliceBytes = 8, 24
	t := narrow
	t.function("interleave", "(out []uint8, stride int, band [][]uint8, first, count int)")
	out, stride, band, row := slice("out"), integer("stride"), slice("band"), integer("first")
	countDown(integer("count"), t.Width, func() {
		all := x86.Several(columns, func(i int) vector {
			column := Mem{Base: GP64()}
			MOVQ(band.Offset(i*sliceBytes), column.Base)
			return t.Load(column.Idx(row, 1))
		})
		// Three perfect shuffles leave two rows in each half of each register.
		for range 3 {
			all = x86.Several(columns, func(i int) vector {
				v := t.Vector()
				[]func(...Op){VPUNPCKLBW, VPUNPCKHBW}[i%2](all[columns/2+i/2], all[i/2], v)
				return v
			})
		}
		for half := range 2 {
			for _, v := range all {
				if half == 1 {
					VEXTRACTI128(U8(1), v, v.AsX())
				}
				VMOVQ(v.AsX(), out)
				VMOVHPS(v.AsX(), out.Idx(stride, 1))
				LEAQ(out.Idx(stride, 2), out.Base)
			}
		}
		ADDQ(I32(t.Width), row)
	})
	finish()
}
