package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

// The offsets of a move's fields, and its size.
const moveRow, moveCell, moveSign, moveBytes = 0, 4, 8, 12

const cacheLine = 64

func (t target) broadcastDouble(m Mem) vector {
	v := t.Vector()
	VBROADCASTSD(m, v)
	return v
}

const movesArgument = "moves []struct{ Row, Cell, Sign int32 }"

// eachMove emits body for each move, with its row and where its square goes.
func eachMove(e element, body func(move, x, square Mem, dim reg.Register)) {
	squares, moves, dim := slice("squares"), slice("moves"), integer("dim")
	later, unfetched := slice("moves"), x86.Length("moves")
	prefetchRows(e, later, unfetched, argument("ahead"), dim)
	countDown(x86.Length("moves"), 1, func() {
		prefetchRows(e, later, unfetched, I32(1), dim)
		body(moves, row(slice("x"), e, dim, moves.Offset(moveRow)), squares, dim)
		advance(moves, moveBytes)
		advance(squares, 8)
	})
	finish()
}

func (t target) addMomentsFloats() {
	t.function("addMomentsFloats", "(squares, sums []float64, "+movesArgument+", x, origins []float32, dim, ahead int)")
	eachMove(floats, func(move, x, square Mem, dim reg.Register) {
		sum, origin := row(slice("sums"), doubles, dim, move.Offset(moveCell)), row(slice("origins"), floats, dim, move.Offset(moveCell))
		sign := t.Broadcast(move.Offset(moveSign))
		VCVTDQ2PD(t.half(sign), sign)
		VMOVSD(t.sum(dim, doubles, func(s step, squares vector) {
			v, total := s.difference(x, floats, origin), s.read(sum, doubles)
			VFMADD231PD(v, v, squares)
			VFMADD231PD(v, sign, total)
			s.write(total, sum, doubles)
		}), square)
	})
}

func (t target) addMomentsBytes() {
	t.function("addMomentsBytes", "(squares []float64, sums []int32, "+movesArgument+", x []uint8, width, dim, ahead int)")
	// A byte has nothing in the upper half of its lane, so a product of halves is the lane's.
	multiplyAdd := func(a, b, sum vector) {
		product := t.Vector()
		VPMADDWD(a, b, product)
		VPADDD(product, sum, sum)
	}
	eachMove(bytes, func(move, x, square Mem, dim reg.Register) {
		sum, sign, squares := row(slice("sums"), integers, dim, move.Offset(moveCell)), t.Broadcast(move.Offset(moveSign)), t.Zero()
		t.sweep(integer("width"), integers, chains, func(s step) {
			v, total := s.widen(x), s.read(sum, integers)
			multiplyAdd(v, v, squares)
			multiplyAdd(v, sign, total)
			s.write(total, sum, integers)
		})
		total := t.fold(squares, 4, VPADDD)
		VCVTDQ2PD(total, total)
		VADDSD(square, total, total)
		VMOVSD(total, square)
	})
}

// prefetchRows asks for the rows of the moves from next on, until most of them or all that are left have been asked for.
func prefetchRows(e element, next Mem, left reg.Register, most Op, dim reg.Register) {
	again, done, rows := newLabel("fetch"), newLabel("fetched"), GP64()
	MOVQ(most, rows)
	Label(string(again))
	DECQ(left)
	JL(done)
	x, n := row(slice("x"), e, dim, next.Offset(moveRow)), GP64()
	advance(next, moveBytes)
	PREFETCHT0(x.Idx(dim, uint8(e.size)).Offset(-1))
	MOVQ(dim, n)
	countDown(n, cacheLine/e.size, func() {
		PREFETCHT0(x)
		advance(x, cacheLine)
	})
	DECQ(rows)
	JG(again)
	Label(string(done))
}

func (t target) addIntegers() {
	t.function("addIntegers", "(sum []float64, x []int32)")
	sum, x := slice("sum"), slice("x")
	t.sweep(x86.Length("x"), doubles, chains, func(s step) {
		v := s.read(x, integers)
		VADDPD(s.read(sum, doubles), v, v)
		s.write(v, sum, doubles)
	})
	finish()
}

func (t target) finishMoments() {
	t.function("finishMoments", "(mean []float32, sum []float64, origin, word []float32, count, share float64) float64")
	mean, sum, origin, word := slice("mean"), slice("sum"), slice("origin"), slice("word")
	count, share := t.broadcastDouble(argument("count")), t.broadcastDouble(argument("share"))
	result(0, VMOVSD, t.sum(x86.Length("mean"), doubles, func(s step, extra vector) {
		total, from, offset := s.read(sum, doubles), s.read(origin, floats), s.read(word, floats)
		VSUBPD(from, offset, offset)
		VFMADD231PD(total, share, from)
		s.write(from, mean, floats)
		VADDPD(total, total, total)
		VFMSUB231PD(offset, count, total)
		VFMADD231PD(offset, total, extra)
	}))
	finish()
}

func mismatches() {
	t := narrow
	t.function("mismatches", "(mask []uint64, a, b []int32)")
	mask, a, b := slice("mask"), slice("a"), slice("b")
	countDown(x86.Length("a"), t.Lanes(), func() {
		v, bits := t.Load(a), GP32()
		VPCMPEQD(b, v, v)
		VMOVMSKPS(v, bits)
		NOTL(bits)
		MOVB(bits.As8(), mask)
		advance(a, t.Width)
		advance(b, t.Width)
		advance(mask, 1)
	})
	finish()
}
