package main

import (
	"fmt"
	"math"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type vector = reg.VecVirtual

// Predicates of VCMPPS. All are false where an operand is NaN.
const less, lessOrEqual, greaterOrEqual, greater = U8(0x11), U8(0x12), U8(0x1d), U8(0x1e)

// target is an instruction set. Its methods hide what differs between the two.
type target struct {
	name  string
	lanes int // of 32 bits
}

func (t target) wide() bool { return t.lanes == 16 }

func (t target) bytes() int { return 4 * t.lanes }

func (t target) function(name, signature string, body func()) {
	TEXT(name+t.name, NOSPLIT, signature)
	body()
	VZEROUPPER()
	RET()
}

func (t target) vector() vector {
	if t.wide() {
		return ZMM()
	}
	return YMM()
}

// apply emits an instruction whose result goes to a new vector. Operands are in Go's order: apply(VSUBPS, b, a) is a − b.
func (t target) apply(instruction func(...Op), operands ...Op) vector {
	v := t.vector()
	instruction(append(operands, v)...)
	return v
}

func (t target) load(m Mem) vector { return t.apply(VMOVUPS, m) }

func (t target) broadcast(from Op) vector { return t.apply(VBROADCASTSS, from) }

func (t target) zero() vector {
	v := t.vector()
	VXORPS(v, v, v)
	return v
}

// each makes n vectors.
func each(n int, build func(i int) vector) []vector {
	vectors := make([]vector, n)
	for i := range vectors {
		vectors[i] = build(i)
	}
	return vectors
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

func (t target) abs(v vector) vector { return t.apply(VANDPS, t.word(math.MaxInt32), v) }

// where returns the lanes in which the predicate holds between a and b.
func (t target) where(a vector, predicate U8, b Op) reg.Register {
	var mask reg.Register = YMM()
	if t.wide() {
		mask = K()
	}
	VCMPPS(predicate, b, a, mask)
	return mask
}

// both narrows the first mask by the second.
func (t target) both(mask, other reg.Register) reg.Register {
	if t.wide() {
		KANDW(other, mask, mask)
	} else {
		VANDPS(other, mask, mask)
	}
	return mask
}

// either widens the first mask by the second.
func (t target) either(mask, other reg.Register) reg.Register {
	if t.wide() {
		KORW(other, mask, mask)
	} else {
		VORPS(other, mask, mask)
	}
	return mask
}

// storeBits writes a bit for each lane.
func (t target) storeBits(mask reg.Register, to Mem) {
	if t.wide() {
		KMOVW(mask, to)
		return
	}
	word := GP32()
	VMOVMSKPS(mask, word)
	MOVB(word.As8(), to)
}

// choose takes yes in the mask's lanes and no elsewhere.
func (t target) choose(mask reg.Register, yes Op, no vector) vector {
	v := t.vector()
	if t.wide() {
		VBLENDMPS(yes, no, mask, v)
	} else {
		VBLENDVPS(mask, yes, no, v)
	}
	return v
}

func log2(n uint) int { return bits.TrailingZeros(n) }

func integer(c gotypes.Component) reg.Register { return Load(c, GP64()) }

func base(slice string) reg.Register { return integer(Param(slice).Base()) }

func length(slice string) reg.Register { return integer(Param(slice).Len()) }

// element addresses element i of an array of 32-bit values.
func element(array, i reg.Register) Mem { return Mem{Base: array, Index: i, Scale: 4} }

func address(c gotypes.Component) Mem {
	resolved, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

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
