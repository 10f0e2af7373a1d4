package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// turn moves squares of 4 × 4 bytes to their mirrored places, and transposes each.
func (t target) turn() {
	const squareBytes, squares = 16, lineBytes / 16
	order := GLOBL("squareOrder"+t.Name, RODATA|NOPTR)
	for at := 0; at < t.Width; at += squareBytes {
		DATA(at, U64(0x0d0905010c080400))
		DATA(at+8, U64(0x0f0b07030e0a0602))
	}
	t.function("turn", "(out, in *[16][64][4]uint8)")
	out, in, shuffle, left := pointer("out"), pointer("in"), t.Load(order), GP64()
	MOVQ(I32(squares), left)
	countDown(left, 1, func() {
		each := t.Width / squareBytes
		for first := 0; first < squares; first += each {
			v := t.Vector()
			for quarter := range each {
				t.insert(quarter, in.Offset((first+quarter)*lineBytes), v)
			}
			VPSHUFB(shuffle, v, v)
			VMOVUPS(v, out.Offset(first*squareBytes))
		}
		advance(in, squareBytes)
		advance(out, lineBytes)
	})
	finish()
}
