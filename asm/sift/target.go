package main

import (
	"fmt"
	"math"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

type vector = reg.VecVirtual

// Predicates of VCMPPS. All are false where an operand is NaN.
const less, lessOrEqual, greaterOrEqual, greater = U8(0x11), U8(0x12), U8(0x1d), U8(0x1e)

// target is an instruction set. Its methods hide what differs between the two.
type target struct{ x86.Set }

func (t target) function(name, signature string, body func()) {
	TEXT(name+t.Name, NOSPLIT, signature)
	body()
	VZEROUPPER()
	RET()
}

var constants = map[string]Mem{}

// word is a vector in memory that holds a pattern in every lane, which spares a register.
func (t target) word(pattern uint32) Mem {
	name := fmt.Sprintf("all%08x", pattern)
	if _, ok := constants[name]; !ok {
		constants[name] = GLOBL(name, RODATA|NOPTR)
		for offset := 0; offset < 64; offset += 8 {
			DATA(offset, U64(uint64(pattern)<<32|uint64(pattern)))
		}
	}
	return constants[name]
}

func (t target) float(v float32) Mem { return t.word(math.Float32bits(v)) }

func (t target) abs(v vector) vector { return t.Apply(VANDPS, t.word(math.MaxInt32), v) }

// where returns the lanes in which the predicate holds between a and b.
func (t target) where(a vector, predicate U8, b Op) reg.Register {
	var mask reg.Register = YMM()
	if t.Wide() {
		mask = K()
	}
	VCMPPS(predicate, b, a, mask)
	return mask
}

// both narrows the first mask by the second.
func (t target) both(mask, other reg.Register) reg.Register {
	if t.Wide() {
		KANDW(other, mask, mask)
	} else {
		VANDPS(other, mask, mask)
	}
	return mask
}

// either widens the first mask by the second.
func (t target) either(mask, other reg.Register) reg.Register {
	if t.Wide() {
		KORW(other, mask, mask)
	} else {
		VORPS(other, mask, mask)
	}
	return mask
}

// storeBits writes a bit for each lane.
func (t target) storeBits(mask reg.Register, to Mem) {
	if t.Wide() {
		KMOVW(mask, to)
		return
	}
	word := GP32()
	VMOVMSKPS(mask, word)
	MOVB(word.As8(), to)
}

// choose takes yes in the mask's lanes and no elsewhere.
func (t target) choose(mask reg.Register, yes Op, no vector) vector {
	v := t.Vector()
	if t.Wide() {
		VBLENDMPS(yes, no, mask, v)
	} else {
		VBLENDVPS(mask, yes, no, v)
	}
	return v
}

func log2(n uint) int { return bits.TrailingZeros(n) }

func integer(c gotypes.Component) reg.Register { return Load(c, GP64()) }

func base(slice string) reg.Register { return integer(Param(slice).Base()) }

// element addresses element i of an array of 32-bit values.
func element(array, i reg.Register) Mem { return Mem{Base: array, Index: i, Scale: 4} }

// loop runs body for i = 0, step, … below end. It runs at least once.
func loop(label string, end Op, step int, body func(i reg.GPVirtual)) {
	i := GP64()
	XORQ(i, i)
	Label(label)
	body(i)
	ADDQ(U32(step), i)
	CMPQ(i, end)
	JLT(LabelRef(label))
}
