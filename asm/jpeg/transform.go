package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

const (
	side        = 8
	band        = 8
	groupPixels = 16
	levelShift  = 128
	rounding    = 0.5 + 1.0/256
	shareBytes  = 4*side + 8
)

type vector = reg.VecVirtual

// transformDown holds a vector of each of the eight rows in registers, while it goes through the shares.
func transformDown(t x86.Set) {
	TEXT("transformDown"+t.Name, NOSPLIT, "func(dst []float32, shares []byte, src []int16, stride, n int, steps *byte)")
	dst, src, stride, n, steps := base("dst"), base("src"), integer("stride"), integer("n"), integer("steps")
	zero := t.Zero()
	halfZero := zero.AsX()
	if t.Wide() {
		halfZero = zero.AsY()
	}

	Label("columns")
	row := copyOf(src)
	rows := x86.Several(side, func(v int) vector {
		values := t.Apply(VCVTDQ2PS, t.Apply(VPMOVSXWD, Mem{Base: row}))
		VMOVUPS(halfZero, Mem{Base: row})
		LEAQ(Mem{Base: row, Index: stride, Scale: 2}, row)
		return t.Apply(VMULPS, Mem{Base: steps, Disp: 4 * 2 * side * v}, values)
	})
	share, left := base("shares"), x86.Length("shares")

	Label("shares")
	at := GP64()
	MOVQ(Mem{Base: share, Disp: 4 * side}, at)
	target := Mem{Base: dst, Index: at, Scale: 4}
	sum := t.Load(target)
	for v, values := range rows {
		VFMADD231PS(t.Broadcast(Mem{Base: share, Disp: 4 * v}), values, sum)
	}
	VMOVUPS(sum, target)
	ADDQ(U8(shareBytes), share)
	DECQ(left)
	JNZ(LabelRef("shares"))

	ADDQ(U8(t.Width), dst)
	ADDQ(U8(t.Width/2), src)
	SUBQ(U8(t.Lanes()), n)
	JG(LabelRef("columns"))
	VZEROUPPER()
	RET()
}

// transformAcross keeps eight sums in registers: the whole band under AVX-512, and half of it at a time under AVX2.
func transformAcross(t x86.Set, start, white Mem) {
	TEXT("transformAcross"+t.Name, NOSPLIT, "func(dst []uint8, dstStride int, src []float32, srcStride int, weights [][16]float32)")
	vectors := groupPixels / t.Lanes()
	dst, src := base("dst"), base("src")
	for pass := range vectors {
		rows := x86.Several(band/vectors, func(int) reg.Register {
			row := copyOf(src)
			LEAQ(Mem{Base: src, Index: integer("srcStride"), Scale: 4}, src)
			return row
		})
		sums := x86.Several(len(rows), func(int) []vector {
			return x86.Several(vectors, func(int) vector { return t.Broadcast(start) })
		})
		weights, i := base("weights"), GP64()
		XORQ(i, i)

		loop := "frequencies" + string(rune('A'+pass))
		Label(loop)
		column := x86.Several(vectors, func(j int) vector { return t.Load(Mem{Base: weights, Disp: j * t.Width}) })
		for y, row := range rows {
			value := t.Broadcast(Mem{Base: row, Index: i, Scale: 4})
			for j, sum := range sums[y] {
				VFMADD231PS(value, column[j], sum)
			}
		}
		ADDQ(U8(4*groupPixels), weights)
		INCQ(i)
		CMPQ(i, x86.Address(Param("weights").Len()))
		JLT(LabelRef(loop))

		lowest, highest := t.Zero(), t.Broadcast(white)
		for _, row := range sums {
			for j, sum := range row {
				clamped := t.Apply(VMINPS, highest, t.Apply(VMAXPS, lowest, sum))
				storeBytes(t, t.Apply(VCVTTPS2DQ, clamped), Mem{Base: dst, Disp: j * t.Lanes()})
			}
			ADDQ(x86.Address(Param("dstStride")), dst)
		}
	}
	VZEROUPPER()
	RET()
}

// storeBytes writes the low byte of each lane.
func storeBytes(t x86.Set, v vector, to Mem) {
	if t.Wide() {
		VPMOVDB(v, to)
		return
	}
	packed := XMM()
	VEXTRACTI128(U8(1), v, packed)
	VPACKUSDW(packed, v.AsX(), packed)
	VPACKUSWB(packed, packed, packed)
	VMOVQ(packed, to)
}
