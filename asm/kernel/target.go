package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

type vector = reg.VecVirtual

// target is an instruction set. Its methods emit the routines.
type target struct{ x86.Set }

// narrow serves both instruction sets in routines that are a small part of a scan.
var narrow = target{x86.AVX2}

// element is a type of coordinate, with its size in bytes.
type element struct {
	name, goType string
	size         int
}

var (
	bytes    = element{"Bytes", "uint8", 1}
	integers = element{"Integers", "int32", 4}
	floats   = element{"Floats", "float32", 4}
	doubles  = element{"Doubles", "float64", 8}
)

func (t target) function(name, signature string) {
	TEXT(name+t.Name, NOSPLIT, "func"+signature)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

// half is the low half of v, which holds as many float32 as v holds float64.
func (t target) half(v vector) reg.Register {
	if t.Wide() {
		return v.AsY()
	}
	return v.AsX()
}

// constant is a register with these bits in every lane.
func (t target) constant(bits uint32) vector {
	r, x := GP32(), XMM()
	MOVL(U32(bits), r)
	VMOVD(r, x)
	return t.Broadcast(x)
}

// fold combines all elements of v, of the given size, into its first by a packed operation.
func (t target) fold(v vector, size int, op func(...Op)) reg.Register {
	other := t.Vector()
	if t.Wide() {
		VEXTRACTF64X4(U8(1), v, other.AsY())
		op(other.AsY(), v.AsY(), v.AsY())
		VEXTRACTF32X4(U8(1), v.AsY(), other.AsX())
	} else {
		VEXTRACTF128(U8(1), v, other.AsX())
	}
	op(other.AsX(), v.AsX(), v.AsX())
	VPSHUFD(U8(0x4e), v.AsX(), other.AsX())
	op(other.AsX(), v.AsX(), v.AsX())
	if size == 4 {
		VMOVSHDUP(v.AsX(), other.AsX())
		op(other.AsX(), v.AsX(), v.AsX())
	}
	return v.AsX()
}

// The arguments of the function being written.

func integer(name string) reg.Register { return Load(Param(name), GP64()) }
func pointer(name string) Mem          { return Mem{Base: integer(name)} }
func slice(name string) Mem            { return Mem{Base: Load(Param(name).Base(), GP64())} }

func argument(name string) Mem { return x86.Address(Param(name)) }

func counter() reg.GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func copyOf(m Mem) Mem {
	r := GP64()
	LEAQ(m, r)
	return Mem{Base: r}
}

func advance(m Mem, by int) { ADDQ(I32(by), m.Base) }

var labels int

func newLabel(stem string) LabelRef {
	labels++
	return LabelRef(fmt.Sprint(stem, labels))
}

// countDown runs body, and takes step from n, until nothing of n is left. n must start positive.
func countDown(n reg.Register, step int, body func()) {
	again := newLabel("loop")
	Label(string(again))
	body()
	SUBQ(I32(step), n)
	JG(again)
}

// whileAtLeast runs body, and takes step from n, as long as that much is left.
func whileAtLeast(n reg.Register, step int, body func()) {
	again, done := newLabel("loop"), newLabel("done")
	CMPQ(n, I32(step))
	JL(done)
	Label(string(again))
	body()
	SUBQ(I32(step), n)
	CMPQ(n, I32(step))
	JGE(again)
	Label(string(done))
}
