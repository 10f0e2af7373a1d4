package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

// held is a line that a loop reads each time round: in registers where there are enough.
func (t target) held(m Mem) []Op {
	return x86.Several(t.lineRegisters(), func(i int) Op {
		if t.Wide() {
			return t.Load(m.Offset(i * t.Width))
		}
		return m.Offset(i * t.Width)
	})
}

// eachScored emits body once for each entry of the list and its line of scores.
func eachScored(body func(entry, scores Mem)) {
	list, scores := slice("list"), slice("scores")
	countDown(x86.Length("list"), 1, func() {
		body(list, scores)
		advance(list, 4)
		advance(scores, lineBytes)
	})
}

func (t target) measureGaps() {
	t.function("measureGaps", "(gaps []uint16, scores [][64]float32, list []int32, "+termsArgument+
		", floor, radius *[64]float32, tiny, understate, perUnit float32)")
	gaps, floor, radius := slice("gaps"), t.held(pointer("floor")), t.held(pointer("radius"))
	tiny, zero, widest := t.Broadcast(argument("tiny")), t.Zero(), t.constant(math.Float32bits(math.MaxUint16))
	understate := t.Broadcast(argument("understate"))
	eachScored(func(entry, scores Mem) {
		var least vector
		for i := range floor {
			v, inverse := t.Load(scores.Offset(i*t.Width)), t.Vector()
			VADDPS(floor[i], v, v)
			VMAXPS(tiny, v, v)
			if t.Wide() {
				VRSQRT14PS(v, inverse)
			} else {
				VRSQRTPS(v, inverse)
			}
			VMULPS(understate, v, v)
			VFMSUB213PS(radius[i], inverse, v)
			if i > 0 {
				VMINPS(least, v, v)
			}
			least = v
		}
		gap, units, word := t.fold(least, 4, VMINPS), GP32(), GP64()
		VSUBSS(terms(entry).Offset(termRounding), gap, gap)
		VMULSS(argument("perUnit"), gap, gap)
		VMAXSS(zero.AsX(), gap, gap)
		VMINSS(widest.AsX(), gap, gap)
		VCVTTSS2SI(gap, units)
		MOVLQZX(entry, word)
		MOVW(units.As16(), gaps.Idx(word, 2))
	})
	finish()
}

func shrinkGaps() {
	t := narrow
	t.function("shrinkGaps", "(closed []uint64, gaps, drift []uint16, rise int)")
	closed, gaps, drift, rise, zero := slice("closed"), slice("gaps"), slice("drift"), t.Vector(), t.Zero()
	VMOVQ(integer("rise"), rise.AsX())
	VPBROADCASTW(rise.AsX(), rise)
	countDown(x86.Length("gaps"), t.Width, func() {
		halves := x86.Several(2, func(int) vector {
			v := t.Load(gaps)
			VPSUBUSW(drift, v, v)
			VPSUBUSW(rise, v, v)
			VMOVUPS(v, gaps)
			VPCMPEQW(zero, v, v)
			advance(gaps, t.Width)
			advance(drift, t.Width)
			return v
		})
		bits := GP32()
		VPACKSSWB(halves[1], halves[0], halves[0])
		VPERMQ(U8(0xd8), halves[0], halves[0])
		VPMOVMSKB(halves[0], bits)
		MOVL(bits, closed)
		advance(closed, 4)
	})
	finish()
}

func mergeGaps() {
	t := narrow
	t.function("mergeGaps", "(dst, src []uint16)")
	dst, src := slice("dst"), slice("src")
	countDown(x86.Length("dst"), t.Width/2, func() {
		v := t.Load(dst)
		VPMINUW(src, v, v)
		VMOVUPS(v, dst)
		advance(dst, t.Width)
		advance(src, t.Width)
	})
	finish()
}

func (t target) measureMargins() {
	t.function("measureMargins", "(margin *[64]float32, scores [][64]float32, floor, radius *[64]float32, understate, keep float32)")
	const registers = 4
	understate, keep := t.Broadcast(argument("understate")), t.Broadcast(argument("keep"))
	for column := 0; column < lineBytes; column += registers * t.Width {
		infinity := func(int) vector { return t.constant(math.Float32bits(float32(math.Inf(1)))) }
		first, second, scores := x86.Several(registers, infinity), x86.Several(registers, infinity), slice("scores")
		countDown(x86.Length("scores"), 1, func() {
			for i := range registers {
				v, loser := t.Load(scores.Offset(column+i*t.Width)), t.Vector()
				VMAXPS(first[i], v, loser)
				VMINPS(first[i], v, first[i])
				VMINPS(second[i], loser, second[i])
			}
			advance(scores, lineBytes)
		})
		margin, floor, radius := pointer("margin"), pointer("floor"), pointer("radius")
		for i, v := range second {
			at := column + i*t.Width
			VADDPS(floor.Offset(at), v, v)
			VMAXPS(t.Zero(), v, v)
			VSQRTPS(v, v)
			VFMSUB213PS(radius.Offset(at), understate, v)
			VMULPS(keep, v, v)
			VMOVUPS(v, margin.Offset(at))
		}
	}
	finish()
}

// shrinkMargins needs VPCOMPRESSD, which AVX2 lacks.
func shrinkMargins() {
	const notGreater = U8(0x1a) // true of NaN
	t := target{x86.AVX512}
	numbers := GLOBL("laneNumbers", RODATA|NOPTR)
	for lane := range t.Lanes() {
		DATA(4*lane, U32(lane))
	}
	t.function("shrinkMargins", "(room []int32, margin []float32, word []int32, losses []float32, first int32, keep float32) int")
	room, margin, word, losses, n := slice("room"), slice("margin"), slice("word"), slice("losses"), counter()
	rows, step, keep, zero := t.Apply(VPADDD, numbers, t.Broadcast(argument("first"))), t.constant(uint32(t.Lanes())), t.Broadcast(argument("keep")), t.Zero()
	last, lastWord := x86.Length("losses"), t.Vector()
	DECQ(last)
	VPBROADCASTD(last.(reg.GPVirtual).As32(), lastWord)
	countDown(x86.Length("margin"), t.Lanes(), func() {
		left, all, unsure, count := t.Zero(), K(), K(), GP64()
		KXNORW(reg.K0, reg.K0, all)
		VGATHERDPS(losses.Idx(t.Apply(VPMINUD, word, lastWord), 4), all, left)
		VFMSUB231PS(margin, keep, left)
		VMOVUPS(left, margin)
		VCMPPS(notGreater, zero, left, unsure)
		listed := t.Vector()
		VPCOMPRESSD_Z(rows, unsure, listed)
		VMOVUPS(listed, room.Idx(n, 4))
		KMOVW(unsure, count.As32())
		POPCNTQ(count, count)
		ADDQ(count, n)
		VPADDD(step, rows, rows)
		advance(margin, t.Width)
		advance(word, t.Width)
	})
	Store(n, ReturnIndex(0))
	finish()
}
