package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"gossipdex/asm/x86"
)

// A list is scored in tiles of tileWords, and the rest of it in the least ones.
const tileWords, leastTileWords = 6, 2

const termsArgument = "terms []struct{ start uint32; scale, bias, rounding float32 }"

// The offsets of those fields.
const (
	termStart = 4 * iota
	termScale
	termBias
	termRounding
)

// tile is the register-sized part of a product of words and a panel: sums[word][register].
type tile struct {
	target
	sums [][]vector
}

// tileRegisters is how many registers of a line a tile spans: six words' sums must fit.
func (t target) tileRegisters() int { return t.Width / 16 }

// tiles emits the loops over the list and across a line. For each tile, start makes a word's
// first sum, and end takes its last ones, given where they go in scores.
func (t target) tiles(e element, start func(word Mem) vector, end func(tl tile, list, scores Mem, column Op)) {
	unfetched, left := AllocLocal(8), x86.Length("list")
	MOVQ(x86.Length("ahead"), unfetched)
	list, scores := slice("list"), slice("scores")
	for _, words := range []int{tileWords, leastTileWords} {
		whileAtLeast(left, words, func() {
			column, again := counter(), newLabel("column")
			Label(string(again))
			tl := tile{t, x86.Several(words, func(w int) []vector { return t.copies(start(list.Offset(4*w)), t.tileRegisters()) })}
			tl.multiply(e, list, column, unfetched)
			end(tl, list, scores.Idx(column, 1), column)
			if span := t.tileRegisters() * t.Width; span < lineBytes {
				ADDQ(I32(span), column)
				CMPQ(column, I32(lineBytes))
				JL(again)
			}
			advance(list, 4*words)
			advance(scores, lineBytes*words)
		})
	}
	finish()
}

// copies is n registers that hold v, of which v is the first.
func (t target) copies(v vector, n int) []vector {
	return append([]vector{v}, x86.Several(n-1, func(int) vector {
		other := t.Vector()
		VMOVAPS(v, other)
		return other
	})...)
}

// pairOnes is the constant with which AVX2 adds neighbouring 16-bit sums.
var pairOnes Mem

// multiply emits the loop down a panel. In the first column, each step also asks for a line of the
// argument ahead, as long as unfetched says that there are enough.
func (t tile) multiply(e element, list Mem, column Op, unfetched Mem) {
	// A word's address is that of its end, so that one negative index both reads and counts.
	index, all := x86.Length("panel"), slice("words")
	LEAQ(all.Idx(index, 4), all.Base)
	NEGQ(index)
	words := x86.Several(len(t.sums), func(w int) Mem { return row(all, floats, argument("stride"), list.Offset(4*w)) })
	panel, quiet, done := slice("panel"), newLabel("quiet"), newLabel("multiplied")
	ADDQ(column, panel.Base)
	loop := func(again LabelRef, also func()) {
		Label(string(again))
		x := x86.Several(t.tileRegisters(), func(i int) vector { return t.Load(panel.Offset(i * t.Width)) })
		for w, word := range words {
			c := t.Broadcast(word.Idx(index, 4))
			for i, sum := range t.sums[w] {
				t.multiplyAdd(e, x[i], c, sum)
			}
		}
		also()
		advance(panel, lineBytes)
		INCQ(index)
		JNE(again)
	}
	TESTQ(column, column)
	JNE(quiet)
	ADDQ(index, unfetched)
	JL(quiet)
	ahead, scratch := slice("ahead"), x86.Length("ahead")
	SUBQ(unfetched, scratch)
	LEAQ(ahead.Idx(scratch, 8), ahead.Base)
	loop(newLabel("fetching"), func() {
		MOVQ(ahead.Idx(index, 8), scratch)
		PREFETCHT1(Mem{Base: scratch})
	})
	JMP(done)
	loop(quiet, func() {})
	Label(string(done))
}

func (t tile) multiplyAdd(e element, x, word, sum vector) {
	switch {
	case e == floats:
		VFMADD231PS(word, x, sum)
	case t.Wide():
		VPDPBUSD(word, x, sum)
	default:
		pairs := t.Vector()
		VPMADDUBSW(word, x, pairs)
		VPMADDWD(pairOnes, pairs, pairs)
		VPADDD(pairs, sum, sum)
	}
}

// terms is the address of the terms of the word whose number is at index.
func terms(index Mem) Mem {
	r := GP64()
	MOVLQZX(index, r)
	SHLQ(U8(4), r)
	return slice("terms").Idx(r, 1)
}

func (t target) score(e element) {
	if e == bytes && !t.Wide() {
		pairOnes = GLOBL("pairOnes", RODATA|NOPTR)
		for at := 0; at < t.Width; at += 8 {
			DATA(at, U64(0x0001000100010001))
		}
	}
	operands := "panel [][64]float32, words []float32"
	if e == bytes {
		operands = "panel [][64][4]uint8, words []int8"
	}
	t.function("score"+e.name, "(scores [][64]float32, list []int32, "+operands+", stride int, "+
		termsArgument+", lowest *[64]float32, ahead []uintptr)")
	start := func(word Mem) vector { return t.Broadcast(terms(word).Offset(termStart)) }
	end := func(tl tile, list, scores Mem, column Op) {
		at := pointer("lowest")
		ADDQ(column, at.Base)
		for w, sums := range tl.sums {
			if e == bytes {
				t.unround(sums, terms(list.Offset(4*w)))
			}
			t.storeLine(sums, scores.Offset(w*lineBytes))
		}
		for i, lowest := range tl.sums[0] {
			for _, sums := range tl.sums[1:] {
				VMINPS(sums[i], lowest, lowest)
			}
			VMINPS(at.Offset(i*t.Width), lowest, lowest)
		}
		t.storeLine(tl.sums[0], at)
	}
	t.tiles(e, start, end)
}

// unround turns a word's integer products into scores.
func (t target) unround(sums []vector, terms Mem) {
	scale, bias := t.Broadcast(terms.Offset(termScale)), t.Broadcast(terms.Offset(termBias))
	for _, sum := range sums {
		VCVTDQ2PS(sum, sum)
		VFMADD213PS(bias, scale, sum)
	}
}

func (t target) addDots() {
	t.function("addDots", "(scores [][64]float32, list []int32, panel [][64]float32, words []float32, stride int, "+
		"ahead []uintptr)")
	t.tiles(floats, func(Mem) vector { return t.Zero() }, func(tl tile, _, scores Mem, _ Op) {
		for w, sums := range tl.sums {
			for i, sum := range sums {
				VADDPS(scores.Offset(w*lineBytes+i*t.Width), sum, sum)
			}
			t.storeLine(sums, scores.Offset(w*lineBytes))
		}
	})
}
