package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// held is a line that a loop reads each time round: in registers where there are enough.
func (t target) held(m Mem) []Op {
	return several(t.lineRegisters(), func(i int) Op {
		if t.wide() {
			return t.load(m.Offset(i * t.width))
		}
		return m.Offset(i * t.width)
	})
}

// eachScored emits body once for each entry of the list and its line of scores.
func eachScored(body func(entry, scores Mem)) {
	list, scores := slice("list"), slice("scores")
	countDown(length("list"), 1, func() {
		body(list, scores)
		advance(list, 4)
		advance(scores, lineBytes)
	})
}

func (t target) measureGaps() {
	t.function("measureGaps", "(gaps []uint16, scores [][64]float32, list []int32, "+termsArgument+
		", floor, radius *[64]float32, tiny, understate, perUnit float32)")
	gaps, floor, radius := slice("gaps"), t.held(pointer("floor")), t.held(pointer("radius"))
	tiny, zero, widest := t.broadcast(argument("tiny")), t.zero(), t.constant(math.Float32bits(math.MaxUint16))
	understate := t.broadcast(argument("understate"))
	eachScored(func(entry, scores Mem) {
		var least vector
		for i := range floor {
			v, inverse := t.load(scores.Offset(i*t.width)), t.vector()
			VADDPS(floor[i], v, v)
			VMAXPS(tiny, v, v)
			if t.wide() {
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
	closed, gaps, drift, rise, zero := slice("closed"), slice("gaps"), slice("drift"), t.vector(), t.zero()
	VMOVQ(integer("rise"), rise.AsX())
	VPBROADCASTW(rise.AsX(), rise)
	countDown(length("gaps"), t.width, func() {
		halves := several(2, func(int) vector {
			v := t.load(gaps)
			VPSUBUSW(drift, v, v)
			VPSUBUSW(rise, v, v)
			VMOVUPS(v, gaps)
			VPCMPEQW(zero, v, v)
			advance(gaps, t.width)
			advance(drift, t.width)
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
	countDown(length("dst"), t.width/2, func() {
		v := t.load(dst)
		VPMINUW(src, v, v)
		VMOVUPS(v, dst)
		advance(dst, t.width)
		advance(src, t.width)
	})
	finish()
}

func (t target) measureMargins() {
	t.function("measureMargins", "(margin *[64]float32, scores [][64]float32, floor, radius *[64]float32, understate, keep float32)")
	const registers = 4
	understate, keep := t.broadcast(argument("understate")), t.broadcast(argument("keep"))
	for column := 0; column < lineBytes; column += registers * t.width {
		infinity := func(int) vector { return t.constant(math.Float32bits(float32(math.Inf(1)))) }
		first, second, scores := several(registers, infinity), several(registers, infinity), slice("scores")
		countDown(length("scores"), 1, func() {
			for i := range registers {
				v, loser := t.load(scores.Offset(column+i*t.width)), t.vector()
				VMAXPS(first[i], v, loser)
				VMINPS(first[i], v, first[i])
				VMINPS(second[i], loser, second[i])
			}
			advance(scores, lineBytes)
		})
		margin, floor, radius := pointer("margin"), pointer("floor"), pointer("radius")
		for i, v := range second {
			at := column + i*t.width
			VADDPS(floor.Offset(at), v, v)
			VMAXPS(t.zero(), v, v)
			VSQRTPS(v, v)
			VFMSUB213PS(radius.Offset(at), understate, v)
			VMULPS(keep, v, v)
			VMOVUPS(v, margin.Offset(at))
		}
	}
	finish()
}
