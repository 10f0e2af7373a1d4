package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

const (
	signBytes = 16
	signReach = 63
	eachByte  = 0x01010101
)

// signDots raises x by signReach, so that its bytes are added without sign. With S the sum of all the raised bytes,
// P that of those whose bit is set and n their count, the product is 2·P − S − 2·signReach·(n − 64).
func (t target) signDots() {
	t.function("signDots", "(out []int16, signs []uint8, x *[128]uint8)")
	out, signs, x := slice("out"), slice("signs"), pointer("x")
	low, high := t.constant((zeroStep-signReach)*eachByte), t.constant(2*signReach*eachByte)
	zero, total := t.Zero(), t.Zero()
	addEights := func(v vector) vector {
		sums := t.Vector()
		VPSADBW(zero, v, sums)
		return sums
	}
	raised := x86.Several(8*signBytes/t.Width, func(i int) vector {
		v := t.Load(x.Offset(i * t.Width))
		VPSUBUSB(low, v, v)
		VPMINUB(high, v, v)
		VPADDQ(addEights(v), total, total)
		return v
	})
	bias := t.sumOfQuads(total)
	SUBQ(I32(2*signReach*64), bias)
	pick := t.picker(signs)
	countDown(x86.Length("out"), 1, func() {
		sums := x86.Several(len(raised)/2, func(i int) vector {
			return addEights(t.Apply(VPADDB, pick(2*i, raised[2*i]), pick(2*i+1, raised[2*i+1])))
		})
		for _, sum := range sums[1:] {
			VPADDQ(sum, sums[0], sums[0])
		}
		product, count, more := t.sumOfQuads(sums[0]), counter(), counter()
		POPCNTQ(signs, count)
		POPCNTQ(signs.Offset(8), more)
		ADDQ(more, count)
		IMUL3Q(U8(signReach), count, count)
		SUBQ(count, product)
		ADDQ(product, product)
		SUBQ(bias, product)
		MOVW(product.As16(), out)
		advance(signs, signBytes)
		advance(out, 2)
	})
	finish()
}

// picker returns what keeps the bytes of v whose bits are set in the i-th register's share of signs.
func (t target) picker(signs Mem) func(i int, v vector) vector {
	if t.Wide() {
		return func(i int, v vector) vector {
			mask, kept := K(), t.Vector()
			KMOVQ(signs.Offset(8*i), mask)
			VMOVDQU8_Z(v, mask, kept)
			return kept
		}
	}
	spread := t.Load(quads("signSpread", 0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303))
	const eachBit = 0x8040201008040201
	bits := t.Load(quads("signBit", eachBit, eachBit, eachBit, eachBit))
	return func(i int, v vector) vector {
		isSet := t.Broadcast(signs.Offset(4 * i))
		VPSHUFB(spread, isSet, isSet)
		VPAND(bits, isSet, isSet)
		VPCMPEQB(bits, isSet, isSet)
		VPAND(v, isSet, isSet)
		return isSet
	}
}

func quads(name string, values ...uint64) Mem {
	data := GLOBL(name, RODATA|NOPTR)
	for i, value := range values {
		DATA(8*i, U64(value))
	}
	return data
}

// sumOfQuads adds up the 64-bit lanes of v, which it spoils.
func (t target) sumOfQuads(v vector) reg.GPVirtual {
	sum := GP64()
	VMOVQ(t.fold(v, 8, VPADDQ), sum)
	return sum
}
