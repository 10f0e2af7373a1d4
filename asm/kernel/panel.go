package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const (
	panelLanes = 64
	lineBytes  = 4 * panelLanes // one 32-bit value for each lane
	pieceBytes = 16             // how much of a row is transposed at a time
)

// lineRegisters is how many registers a line fills.
func (t target) lineRegisters() int { return lineBytes / t.width }

func (t target) storeLine(line []vector, m Mem) {
	for i, v := range line {
		VMOVUPS(v, m.Offset(i*t.width))
	}
}

// pack loads pieces of four rows into each 128-bit quarter of four registers, which leaves only
// a 4 × 4 transposition within the quarters.
func (t target) pack() {
	t.function("pack", "(panel [][64][4]uint8, rows []uint8, stride int)")
	panel, rows, stride, triple := slice("panel"), slice("rows"), integer("stride"), GP64()
	LEAQ(Mem{Base: stride}.Idx(stride, 2), triple)
	registers := GP64()
	MOVQ(I32(t.lineRegisters()), registers)
	countDown(registers, 1, func() {
		out := copyOf(panel)
		quarters := several(t.width/pieceBytes, func(int) Mem {
			first := copyOf(rows)
			LEAQ(rows.Idx(stride, 4), rows.Base)
			return first
		})
		countDown(length("panel"), 4, func() {
			in := several(4, func(int) vector { return t.vector() })
			for q, first := range quarters {
				for r, m := range []Mem{first, first.Idx(stride, 1), first.Idx(stride, 2), first.Idx(triple, 1)} {
					t.insert(q, m, in[r])
				}
				advance(first, pieceBytes)
			}
			for i, v := range t.transpose(in) {
				VMOVUPS(v, out.Offset(i*lineBytes))
			}
			advance(out, 4*lineBytes)
		})
		advance(panel, t.width)
	})
	finish()
}

func (t target) insert(quarter int, m Mem, v vector) {
	switch {
	case quarter == 0:
		VMOVUPS(m, v.AsX())
	case t.wide():
		VINSERTF32X4(U8(quarter), m, v, v)
	default:
		VINSERTF128(U8(quarter), m, v, v)
	}
}

func (t target) transpose(in []vector) []vector {
	mix := func(op func(...Op), a, b vector) vector {
		v := t.vector()
		op(b, a, v)
		return v
	}
	lowAB, highAB := mix(VUNPCKLPS, in[0], in[1]), mix(VUNPCKHPS, in[0], in[1])
	lowCD, highCD := mix(VUNPCKLPS, in[2], in[3]), mix(VUNPCKHPS, in[2], in[3])
	return []vector{
		mix(VUNPCKLPD, lowAB, lowCD), mix(VUNPCKHPD, lowAB, lowCD),
		mix(VUNPCKLPD, highAB, highCD), mix(VUNPCKHPD, highAB, highCD),
	}
}

// sumLines emits a loop over a panel's lines, and returns the sums that body keeps for each lane.
func (t target) sumLines(body func(values Mem, centre, sum vector)) []vector {
	panel, centre := slice("panel"), slice("centre")
	sums := several(t.lineRegisters(), func(int) vector { return t.zero() })
	countDown(length("panel"), 1, func() {
		c := t.broadcast(centre)
		for i, sum := range sums {
			body(panel.Offset(i*t.width), c, sum)
		}
		advance(panel, lineBytes)
		advance(centre, 4)
	})
	return sums
}

func (t target) centreFloats() {
	t.function("centreFloats", "(norms *[64]float32, panel [][64]float32, centre []float32)")
	t.storeLine(t.sumLines(func(values Mem, centre, sum vector) {
		v := t.load(values)
		VSUBPS(centre, v, v)
		VMOVUPS(v, values)
		VFMADD231PS(v, v, sum)
	}), pointer("norms"))
	finish()
}

func (t target) centreBytes() {
	t.function("centreBytes", "(norms *[64]float32, panel [][64][4]uint8, centre []uint8)")
	evenBytes := t.constant(0x00ff00ff)
	sums := t.sumLines(func(values Mem, centre, sum vector) {
		even, odd := t.load(values), t.vector()
		VPSUBUSB(even, centre, odd)
		VPSUBUSB(centre, even, even)
		VORPS(odd, even, even)
		VPSRLW(U8(8), even, odd)
		VANDPS(evenBytes, even, even)
		VPMADDWD(even, even, even)
		VPMADDWD(odd, odd, odd)
		VPADDD(odd, even, even)
		VPADDD(even, sum, sum)
	})
	for _, sum := range sums {
		VCVTDQ2PS(sum, sum)
	}
	t.storeLine(sums, pointer("norms"))
	finish()
}
