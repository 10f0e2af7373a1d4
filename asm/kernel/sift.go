package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The offsets of the fields of reach's slack.
const (
	slackGrow = 4 * iota
	slackPerNorm
	slackTiny
	slackRounding
	slackShare
	slackStretch
)

const lessOrEqual = U8(2)

func (t target) reach() {
	t.function("reach", "(radius, limit, floor, lowest, norms *[64]float32, "+
		"slack *struct{ grow, perNorm, tiny, rounding, share, stretch float32 })")
	slack, one := pointer("slack"), t.constant(math.Float32bits(1))
	field := func(offset int) vector { return t.broadcast(slack.Offset(offset)) }
	grow, share, zero := field(slackGrow), field(slackShare), t.zero()
	at, again := counter(), newLabel("lanes")
	line := func(name string) Mem { return pointer(name).Idx(at, 1) }
	Label(string(again))
	norm, noise, r, relative := t.load(line("norms")), field(slackTiny), t.load(line("lowest")), t.vector()
	VFMADD231PS(field(slackPerNorm), norm, noise)
	VADDPS(norm, r, r)
	VADDPS(noise, r, r)
	VMAXPS(zero, r, r)
	VMULPS(grow, r, r)
	VSQRTPS(r, r)

	VSQRTPS(norm, relative)
	VADDPS(one, relative, relative)
	VADDPS(relative, relative, relative)
	VADDPS(r, relative, relative)
	VFMADD213PS(r, share, relative)
	VMULPS(field(slackStretch), relative, relative)
	VADDPS(field(slackRounding), r, r)
	VMINPS(r, relative, r)
	VMULPS(grow, r, r)
	VMOVUPS(r, line("radius"))

	VSUBPS(noise, norm, norm)
	VMOVUPS(norm, line("floor"))
	VFMSUB213PS(norm, r, r)
	VMOVUPS(r, line("limit"))
	ADDQ(I32(t.width), at)
	CMPQ(at, I32(lineBytes))
	JL(again)
	finish()
}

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

func (t target) sift() {
	t.function("sift", "(hits []struct{ lanes, word uint64 }, word *[64]int32, scores [][64]float32, list []int32, "+
		"limit *[64]float32) (count int, contested uint64)")
	hits, limit := slice("hits"), t.held(pointer("limit"))
	words := several(t.lineRegisters(), func(int) vector { return t.zero() })
	once, twice, filled := counter(), counter(), counter()
	eachScored(func(entry, scores Mem) {
		lanes, scratch := t.take(scores, limit, t.broadcast(entry), words), GP64()
		MOVQ(lanes, hits.Idx(filled, 8))
		MOVLQZX(entry, scratch)
		MOVQ(scratch, hits.Idx(filled, 8).Offset(8))
		MOVQ(lanes, scratch)
		ANDQ(once, scratch)
		ORQ(scratch, twice)
		ORQ(lanes, once)
		LEAQ(Mem{Base: filled, Disp: 2}, scratch)
		TESTQ(lanes, lanes)
		CMOVQNE(scratch, filled)
	})
	t.storeLine(words, pointer("word"))
	SHRQ(U8(1), filled)
	Store(filled, ReturnIndex(0))
	Store(twice, ReturnIndex(1))
	finish()
}

// take puts word into the lanes whose score is within their limit, and returns those lanes as bits.
func (t target) take(scores Mem, limit []Op, word vector, words []vector) reg.Register {
	lanes := GP64()
	if t.wide() {
		masks := several(len(words), func(i int) reg.Register {
			k := K()
			VCMPPS(lessOrEqual, limit[i], t.load(scores.Offset(i*t.width)), k)
			VMOVAPS(word, k, words[i])
			return k
		})
		KUNPCKWD(masks[0], masks[1], masks[0])
		KUNPCKWD(masks[2], masks[3], masks[2])
		KUNPCKDQ(masks[0], masks[2], masks[0])
		KMOVQ(masks[0], lanes)
		return lanes
	}
	XORL(lanes.As32(), lanes.As32())
	for i := range words {
		within, bits := t.load(scores.Offset(i*t.width)), GP64()
		VCMPPS(lessOrEqual, limit[i], within, within)
		VBLENDVPS(within, word, words[i], words[i])
		VMOVMSKPS(within, bits.As32())
		SHLQ(U8(i*t.lanes()), bits)
		ORQ(bits, lanes)
	}
	return lanes
}

func (t target) gains() {
	t.function("gains", "(out []float32, scores [][64]float32, ceiling, weight *[64]float32)")
	out, scores, ceiling, weight, zero := slice("out"), slice("scores"), pointer("ceiling"), pointer("weight"), t.zero()
	countDown(length("out"), 1, func() {
		sum := t.zero()
		for at := 0; at < lineBytes; at += t.width {
			v := t.load(ceiling.Offset(at))
			VSUBPS(scores.Offset(at), v, v)
			VMAXPS(zero, v, v)
			VFMADD231PS(weight.Offset(at), v, sum)
		}
		VMOVSS(t.fold(sum, 4, VADDPS), out)
		advance(out, 4)
		advance(scores, lineBytes)
	})
	finish()
}
