package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"gossipdex/asm/x86"
)

const (
	panelLanes = 64
	lineBytes  = 4 * panelLanes // one 32-bit value for each lane
	pieceBytes = 16             // how much of a row is transposed at a time
)

// lineRegisters is how many registers a line fills.
func (t target) lineRegisters() int { return lineBytes / t.Width }

func (t target) storeLine(line []vector, m Mem) {
	for i, v := range line {
		VMOVUPS(v, m.Offset(i*t.Width))
	}
}

// pack loads pieces of four rows into each 128-bit quarter of four registers, which leaves only
// a 4 × 4 transposition within the quarters. Where it can it loads two pieces of a row at once.
func (t target) pack() {
	t.function("pack", "(panel [][64][4]uint8, at *[64]*uint8, offset int)")
	panel, starts, registers := slice("panel"), pointer("at"), GP64()
	MOVQ(I32(t.lineRegisters()), registers)
	countDown(registers, 1, func() {
		out, offset, left := copyOf(panel), integer("offset"), x86.Length("panel")
		piece := func(lane int) Mem {
			row := Mem{Base: GP64()}
			MOVQ(starts.Offset(8*lane), row.Base)
			return row.Idx(offset, 1)
		}
		for _, step := range []struct {
			lines int
			load  func(piece func(lane int) Mem) []vector
		}{{8, t.loadTwoPieces}, {4, t.loadPiece}} {
			whileAtLeast(left, step.lines, func() {
				for i, v := range step.load(piece) {
					VMOVUPS(v, out.Offset(i*lineBytes))
				}
				ADDQ(I32(4*step.lines), offset)
				advance(out, step.lines*lineBytes)
			})
		}
		advance(panel, t.Width)
		advance(starts, 8*t.Lanes())
	})
	finish()
}

// loadPiece returns four lines of a register's lanes.
func (t target) loadPiece(piece func(lane int) Mem) []vector {
	in := x86.Several(4, func(int) vector { return t.Vector() })
	for lane := range t.Lanes() {
		t.insert(lane/4, piece(lane), in[lane%4])
	}
	return t.transpose(in)
}

// loadTwoPieces returns eight lines of a register's lanes.
func (t target) loadTwoPieces(piece func(lane int) Mem) []vector {
	// Each half of the lanes gives four registers, whose even quarters belong to the first piece.
	halves := x86.Several(2, func(half int) []vector {
		return t.transpose(x86.Several(4, func(i int) vector {
			v, lane := t.Vector(), half*t.Lanes()/2+i
			if VMOVUPS(piece(lane), v.AsY()); t.Wide() {
				VINSERTF64X4(U8(1), piece(lane+4), v, v)
			}
			return v
		}))
	})
	return x86.Several(8, func(line int) vector {
		v, low, high := t.Vector(), halves[0][line%4], halves[1][line%4]
		if t.Wide() {
			VSHUFF32X4([]U8{0x88, 0xdd}[line/4], high, low, v)
		} else {
			VPERM2F128([]U8{0x20, 0x31}[line/4], high, low, v)
		}
		return v
	})
}

func (t target) insert(quarter int, m Mem, v vector) {
	switch {
	case quarter == 0:
		VMOVUPS(m, v.AsX())
	case t.Wide():
		VINSERTF32X4(U8(quarter), m, v, v)
	default:
		VINSERTF128(U8(quarter), m, v, v)
	}
}

func (t target) transpose(in []vector) []vector {
	mix := func(op func(...Op), a, b vector) vector {
		v := t.Vector()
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
func (t target) sumLines(body func(i int, values Mem, centre, sum vector)) []vector {
	panel, centre := slice("panel"), slice("centre")
	sums := x86.Several(t.lineRegisters(), func(int) vector { return t.Zero() })
	countDown(x86.Length("panel"), 1, func() {
		c := t.Broadcast(centre)
		for i, sum := range sums {
			body(i, panel.Offset(i*t.Width), c, sum)
		}
		advance(panel, lineBytes)
		advance(centre, 4)
	})
	return sums
}

func (t target) centreFloats() {
	t.function("centreFloats", "(norms *[64]float32, panel [][64]float32, centre []float32)")
	t.storeLine(t.sumLines(func(_ int, values Mem, centre, sum vector) {
		v := t.Load(values)
		VSUBPS(centre, v, v)
		VMOVUPS(v, values)
		VFMADD231PS(v, v, sum)
	}), pointer("norms"))
	finish()
}

func (t target) centreBytes() {
	t.function("centreBytes", "(norms *[64]float32, panel [][64][4]uint8, centre []uint8)")
	var sums []vector
	if t.Wide() {
		sums = t.squaresByDots()
	} else {
		sums = t.squaresByHalves()
	}
	for _, sum := range sums {
		VCVTDQ2PS(sum, sum)
	}
	t.storeLine(sums, pointer("norms"))
	finish()
}

// byteDistances loads |values - centre|.
func (t target) byteDistances(values Mem, centre vector) vector {
	above, below := t.Load(values), t.Vector()
	VPSUBUSB(above, centre, below)
	VPSUBUSB(centre, above, above)
	VORPS(below, above, above)
	return above
}

// squaresByDots takes a² as a·(a-128) - a·(-128), since one factor of VPDPBUSD is signed.
func (t target) squaresByDots() []vector {
	signs, excess := t.constant(0x80808080), x86.Several(t.lineRegisters(), func(int) vector { return t.Zero() })
	sums := t.sumLines(func(i int, values Mem, centre, sum vector) {
		a, signed := t.byteDistances(values, centre), t.Vector()
		VXORPS(signs, a, signed)
		VPDPBUSD(signed, a, sum)
		VPDPBUSD(signs, a, excess[i])
	})
	for i, sum := range sums {
		VPSUBD(excess[i], sum, sum)
	}
	return sums
}

func (t target) squaresByHalves() []vector {
	evenBytes := t.constant(0x00ff00ff)
	return t.sumLines(func(_ int, values Mem, centre, sum vector) {
		even, odd := t.byteDistances(values, centre), t.Vector()
		VPSRLW(U8(8), even, odd)
		VANDPS(evenBytes, even, even)
		VPMADDWD(even, even, even)
		VPMADDWD(odd, odd, odd)
		VPADDD(odd, even, even)
		VPADDD(even, sum, sum)
	})
}
