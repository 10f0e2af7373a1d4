package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

// chains is how many independent sums hide the latency of a multiply-add.
const chains = 4

// step is one register's worth of a sweep over arrays. In the tail, loads give zero past the
// arrays' end and stores stop there, so that one body serves any length.
type step struct {
	target
	index  reg.Register
	offset int // in elements, past index
	chain  int
	double bool         // the registers hold float64
	mask   reg.Register // the tail of AVX-512
	single bool         // the tail of AVX2, an element at a time
}

// sweep emits body over n elements, which it computes with as type as.
func (t target) sweep(n reg.Register, as element, unroll int, body func(step)) {
	s := step{target: t, index: counter(), double: as == doubles}
	lanes, left := t.Width/as.size, GP64()
	MOVQ(n, left)
	loop := func(s step, registers, each int) {
		whileAtLeast(left, registers*each, func() {
			for s.chain = range registers {
				s.offset = s.chain * each
				body(s)
			}
			ADDQ(I32(registers*each), s.index)
		})
	}
	if unroll > 1 {
		loop(s, unroll, lanes)
	}
	loop(s, 1, lanes)
	if !t.Wide() {
		s.single = true
		loop(s, 1, 1)
		return
	}
	done, bits := newLabel("swept"), GP64()
	TESTQ(left, left)
	JE(done)
	MOVQ(I32(-1), bits)
	BZHIQ(left, bits, bits)
	s.mask = K()
	KMOVW(bits.As32(), s.mask)
	body(s)
	Label(string(done))
}

// sum emits a sweep whose body adds to a register, and returns the total of all that it added.
func (t target) sum(n reg.Register, as element, body func(s step, sum vector)) reg.Register {
	add := VADDPS
	if as == doubles {
		add = VADDPD
	}
	sums := x86.Several(chains, func(int) vector { return t.Zero() })
	t.sweep(n, as, chains, func(s step) { body(s, sums[s.chain]) })
	add(sums[1], sums[0], sums[0])
	add(sums[3], sums[2], sums[2])
	add(sums[2], sums[0], sums[0])
	return t.fold(sums[0], as.size, add)
}

func (s step) at(array Mem, e element) Mem {
	return array.Idx(s.index, uint8(e.size)).Offset(s.offset * e.size)
}

// narrow is the part of v that holds the step's elements at 32 bits each.
func (s step) narrow(v vector) reg.Register {
	if s.double {
		return s.half(v)
	}
	return v
}

// move loads m into to, by the instruction that suits the step.
func (s step) move(m Mem, to reg.Register, whole func(...Op), masked func(m, k, to Op), single func()) {
	switch {
	case s.single:
		single()
	case s.mask != nil:
		masked(m, s.mask, to)
	default:
		whole(m, to)
	}
}

// widen loads the step's bytes as 32-bit integers.
func (s step) widen(array Mem) vector {
	m, v := s.at(array, bytes), s.Vector()
	s.move(m, v, VPMOVZXBD, VPMOVZXBD_Z, func() {
		r := GP32()
		MOVBLZX(m, r)
		VMOVD(r, v.AsX())
	})
	return v
}

// read loads the step's elements of array, converted to the type that the sweep computes with.
// Bytes become only floats.
func (s step) read(array Mem, e element) vector {
	if e == bytes {
		v := s.widen(array)
		VCVTDQ2PS(v, v)
		return v
	}
	m, v := s.at(array, e), s.Vector()
	if e == doubles {
		s.move(m, v, VMOVUPD, VMOVUPD_Z, func() { VMOVSD(m, v.AsX()) })
		return v
	}
	s.move(m, s.narrow(v), VMOVUPS, VMOVUPS_Z, func() { VMOVSS(m, v.AsX()) })
	switch {
	case s.double && e == floats:
		VCVTPS2PD(s.narrow(v), v)
	case s.double:
		VCVTDQ2PD(s.narrow(v), v)
	}
	return v
}

// write stores v as the step's elements of an array, of any but bytes. It may spoil v.
func (s step) write(v vector, array Mem, e element) {
	m, from, whole, single := s.at(array, e), reg.Register(v), VMOVUPD, VMOVSD
	if e != doubles {
		from, whole, single = s.narrow(v), VMOVUPS, VMOVSS
		switch {
		case s.double && s.Wide():
			VCVTPD2PS(v, from)
		case s.double:
			VCVTPD2PSY(v, from)
		}
	}
	switch {
	case s.single:
		single(v.AsX(), m)
	case s.mask != nil:
		whole(from, s.mask, m)
	default:
		whole(from, m)
	}
}

// difference loads a - b, where b holds floats.
func (s step) difference(a Mem, e element, b Mem) vector {
	v := s.read(a, e)
	switch {
	case s.double:
		VSUBPD(s.read(b, floats), v, v)
	case s.single || s.mask != nil:
		VSUBPS(s.read(b, floats), v, v)
	default:
		VSUBPS(s.at(b, floats), v, v)
	}
	return v
}
