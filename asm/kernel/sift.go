package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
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

const greaterOrEqual = U8(13)

func (t target) reach() {
	t.function("reach", "(radius, limit, floor, lowest, norms *[64]float32, "+
		"slack *struct{ grow, perNorm, tiny, rounding, share, stretch float32 })")
	slack, one := pointer("slack"), t.constant(math.Float32bits(1))
	field := func(offset int) vector { return t.Broadcast(slack.Offset(offset)) }
	grow, share, zero := field(slackGrow), field(slackShare), t.Zero()
	at, again := counter(), newLabel("lanes")
	line := func(name string) Mem { return pointer(name).Idx(at, 1) }
	Label(string(again))
	norm, noise, r, relative := t.Load(line("norms")), field(slackTiny), t.Load(line("lowest")), t.Vector()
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
	ADDQ(I32(t.Width), at)
	CMPQ(at, I32(lineBytes))
	JL(again)
	finish()
}

// wordsPerSet is how many listed words share a line of bits.
const wordsPerSet = 32

// The layout of a float32.
const fractionBits, exponentBias = 23, 127

// sifting is what sift keeps for one register's lanes.
type sifting struct{ limit, set, place, count vector }

func (t target) sift() {
	t.function("sift", "(sets [][64]uint32, place *[64]int32, scores [][64]float32, limit *[64]float32, most int32) uint64")
	crowded := counter()
	for column := 0; column < lineBytes; column += t.tileRegisters() * t.Width {
		at := func(line Mem, i int) Mem { return line.Offset(column + i*t.Width) }
		all := x86.Several(t.tileRegisters(), func(i int) sifting {
			return sifting{t.Load(at(pointer("limit"), i)), t.Vector(), t.Zero(), t.Zero()}
		})
		sets, scores, left, one, first := slice("sets"), slice("scores"), x86.Length("scores"), t.constant(1), t.constant(1<<32-exponentBias)
		countDown(left, wordsPerSet, func() {
			bit, n := t.copies(one, 2)[1], GP64()
			MOVQ(I32(wordsPerSet), n)
			CMPQ(left, n)
			CMOVQLT(left, n)
			for _, s := range all {
				VXORPS(s.set, s.set, s.set)
			}
			countDown(n, 1, func() {
				for i, s := range all {
					t.take(s, at(scores, i), bit)
				}
				VPADDD(bit, bit, bit)
				advance(scores, lineBytes)
			})
			for i, s := range all {
				VMOVUPS(s.set, at(sets, i))
				t.sumUp(s, one, first)
			}
			VPADDD(t.constant(wordsPerSet), first, first)
			advance(sets, lineBytes)
		})
		most := t.Broadcast(argument("most"))
		for i, s := range all {
			VMOVUPS(s.place, at(pointer("place"), i))
			lanes := t.lanesAbove(s.count, most)
			SHLQ(U8(column/4+i*t.Lanes()), lanes)
			ORQ(lanes, crowded)
		}
	}
	Store(crowded, ReturnIndex(0))
	finish()
}

// take adds bit to the sets of the lanes whose score is within their limit.
func (t target) take(s sifting, scores Mem, bit vector) {
	if t.Wide() {
		within := K()
		VCMPPS(greaterOrEqual, scores, s.limit, within)
		VPORD(bit, s.set, within, s.set)
		return
	}
	within := t.Vector()
	VCMPPS(greaterOrEqual, scores, s.limit, within)
	VPAND(bit, within, within)
	VPOR(within, s.set, s.set)
}

// sumUp counts up to two words of a finished set, and notes the place of its first. It spoils the set.
// first is the place at which the set starts, less the bias of an exponent.
func (t target) sumUp(s sifting, one, first vector) {
	rest, some := t.Vector(), t.Vector()
	VPSUBD(one, s.set, rest)
	VANDPS(s.set, rest, rest)
	VPSUBD(rest, s.set, s.set)
	for _, v := range []vector{rest, s.set} {
		VPMINUD(one, v, some)
		VPADDD(some, s.count, s.count)
	}
	// The exponent of a power of two is its place.
	VCVTDQ2PS(s.set, s.set)
	VPADDD(s.set, s.set, s.set)
	VPSRLD(U8(fractionBits+1), s.set, s.set)
	VPADDD(first, s.set, s.set)
	VPMULLD(some, s.set, s.set)
	VPMAXSD(s.set, s.place, s.place)
}

// lanesAbove returns, as bits, the lanes in which the integer v exceeds most. It may spoil v.
func (t target) lanesAbove(v, most vector) reg.Register {
	lanes := GP64()
	if t.Wide() {
		above := K()
		VPCMPGTD(most, v, above)
		KMOVW(above, lanes.As32())
	} else {
		VPCMPGTD(most, v, v)
		VMOVMSKPS(v, lanes.As32())
	}
	return lanes
}

func (t target) gains() {
	t.function("gains", "(out []float32, scores [][64]float32, ceiling, weight *[64]float32)")
	out, scores, ceiling, weight, zero := slice("out"), slice("scores"), pointer("ceiling"), pointer("weight"), t.Zero()
	countDown(x86.Length("out"), 1, func() {
		sum := t.Zero()
		for at := 0; at < lineBytes; at += t.Width {
			v := t.Load(ceiling.Offset(at))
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
