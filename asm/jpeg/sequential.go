package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

const (
	area        = side * side
	longestCode = 16
	shortCode   = 10
	longestRun  = 15
	pairBits    = 11
)

// Where the fields of the Go types lie.
const (
	readerAt, readerLimit, readerIsDamaged, readerWindow                      = 0, 8, 16, 17
	slotCoder, slotRow, slotStep, slotBytes                                   = 0, 8, 32, 40
	coderDC, coderAC, coderPairs, coderPredictor                              = 1024, 1032, 1040, 1048
	pairLength, pairFirstLength, pairSteps, pairFirst, pairUnseen, pairSecond = 0, 1, 2, 4, 5, 6

	huffmanLimits  = 2 << shortCode
	huffmanOffsets = huffmanLimits + 4*(longestCode+1)
	huffmanSymbols = huffmanOffsets + 4*(longestCode+1)
)

// sequential has the registers that last from block to block.
type sequential struct {
	reader, at, coder, block reg.Register
	// ahead has at least the 26 bits from at on. It is ready sooner than a peek, so the look-ups use it.
	ahead reg.Register
}

func decodeSequential() {
	TEXT("decodeSequentialBMI2", NOSPLIT, "func(r *byte, slots []byte, first, end int) (next int)")
	x, slotsEnd := x86.Address(Return("next")), AllocLocal(8)
	s := sequential{reader: integer("r"), at: GP64(), coder: GP64(), block: GP64()}
	MOVQ(integer("first"), x)
	slot := x86.Length("slots")
	IMUL3Q(U8(slotBytes), slot, slot)
	ADDQ(base("slots"), slot)
	MOVQ(slot, slotsEnd)
	MOVQ(Mem{Base: s.reader, Disp: readerAt}, s.at)
	s.ahead = s.peek()

	Label("units")
	Load(Param("slots").Base(), slot)

	Label("slots")
	MOVQ(Mem{Base: slot, Disp: slotCoder}, s.coder)
	MOVQ(x, s.block)
	IMULQ(Mem{Base: slot, Disp: slotStep}, s.block)
	ADDQ(s.block, s.block)
	ADDQ(Mem{Base: slot, Disp: slotRow}, s.block)
	s.decodeBlock()
	ADDQ(U8(slotBytes), slot)
	CMPQ(slot, slotsEnd)
	JCS(LabelRef("slots"))

	INCQ(x)
	CMPQ(integer("end"), x)
	JLE(LabelRef("done"))
	CMPQ(s.at, Mem{Base: s.reader, Disp: readerLimit})
	JLS(LabelRef("units"))

	Label("done")
	MOVQ(s.at, Mem{Base: s.reader, Disp: readerAt})
	RET()
}

func (s sequential) decodeBlock() {
	predictor := Mem{Base: s.coder, Disp: coderPredictor}
	_, difference := s.value("dc", coderDC)
	ADDW(difference.As16(), predictor)
	k, pairs := GP64(), GP64()
	XORL(k.As32(), k.As32())
	MOVQ(Mem{Base: s.coder, Disp: coderPairs}, pairs)

	Label("pairs")
	index := copyOf(s.ahead)
	SHRQ(U8(64-pairBits), index)
	field := func(at int) Mem { return Mem{Base: pairs, Index: index, Scale: 8, Disp: at} }
	length := byteAt(field(pairLength))
	TESTL(length.As32(), length.As32())
	JZ(LabelRef("long"))
	bits := s.peek()
	s.consume(bits, length)
	middle, value := byteAt(field(pairSteps)), GP64()
	ADDQ(k, middle)
	MOVBLZX(field(pairSteps+1), k.As32())
	ADDQ(middle, k)
	MOVBLSX(field(pairFirst), value.As32())
	s.store(value, middle)
	NEGQ(length)
	SHRXQ(length, bits, value)
	ANDL(byteAt(field(pairUnseen)).As32(), value.As32())
	ADDW(field(pairSecond), value.As16())
	s.store(value, k)
	CMPQ(k, U8(area-1))
	JCS(LabelRef("pairs"))

	// If the first of the pair ended the block, the second is given back.
	ADDQ(length, s.at)
	NEGQ(length)
	firstLength := byteAt(field(pairFirstLength))
	CMPQ(middle, U8(area-1))
	CMOVQCC(firstLength, length)
	s.consume(bits, length)
	JMP(LabelRef("decoded"))

	Label("long")
	symbol, value := s.value("ac", coderAC)
	TESTB(U8(15), symbol.As8())
	JNZ(LabelRef("step"))
	CMPB(symbol.As8(), U8(longestRun<<4))
	JNE(LabelRef("decoded"))
	Label("step")
	SHRQ(U8(4), symbol)
	LEAQ(Mem{Base: k, Index: symbol, Scale: 1, Disp: 1}, k)
	s.store(value, k)
	CMPQ(k, U8(area-1))
	JCS(LabelRef("pairs"))

	Label("decoded")
	dc := GP16()
	MOVW(predictor, dc)
	MOVW(dc, Mem{Base: s.block})
}

// value reads a code of one of the coder's tables, and the number after it.
func (s sequential) value(name string, tableAt int) (symbol, value reg.GPVirtual) {
	table := GP64()
	MOVQ(Mem{Base: s.coder, Disp: tableAt}, table)
	bits := s.peek()
	symbol, length := s.code(name, table, bits)
	size, sign, value := copyOf(symbol), GP64(), GP64()
	ANDQ(U8(15), size)
	SHLXQ(length, bits, sign)
	ADDQ(size, length)
	s.consume(bits, length)

	NOTQ(sign)
	SARQ(U8(63), sign)
	NEGQ(length)
	SHRXQ(length, bits, value)
	XORQ(sign, value)
	BZHIQ(size, value, value)
	XORQ(sign, value)
	SUBQ(sign, value)
	return symbol, value
}

func (s sequential) code(name string, table, bits reg.Register) (symbol, length reg.GPVirtual) {
	index := copyOf(s.ahead)
	SHRQ(U8(64-shortCode), index)
	symbol = byteAt(Mem{Base: table, Index: index, Scale: 2})
	length = byteAt(Mem{Base: table, Index: index, Scale: 2, Disp: 1})
	TESTL(length.As32(), length.As32())
	JNZ(LabelRef(name + "Found"))

	MOVQ(bits, index)
	SHRQ(U8(64-longestCode), index)
	MOVQ(U32(shortCode), length)
	Label(name + "Longer")
	INCQ(length)
	CMPL(index.As32(), Mem{Base: table, Index: length, Scale: 4, Disp: huffmanLimits})
	JLT(LabelRef(name + "Fits"))
	CMPQ(length, U8(longestCode))
	JLT(LabelRef(name + "Longer"))
	MOVB(U8(1), Mem{Base: s.reader, Disp: readerIsDamaged})
	JMP(LabelRef(name + "Found"))

	Label(name + "Fits")
	MOVQ(length, index)
	NEGQ(index)
	SHRXQ(index, bits, index)
	ADDL(Mem{Base: table, Index: length, Scale: 4, Disp: huffmanOffsets}, index.As32())
	MOVBLZX(index.As8(), index.As32())
	MOVBLZX(Mem{Base: table, Index: index, Scale: 1, Disp: huffmanSymbols}, symbol.As32())
	Label(name + "Found")
	return symbol, length
}

func (s sequential) peek() reg.Register {
	bits, within := copyOf(s.at), copyOf(s.at)
	SHRQ(U8(3), bits)
	MOVQ(Mem{Base: s.reader, Index: bits, Scale: 1, Disp: readerWindow}, bits)
	BSWAPQ(bits)
	ANDQ(U8(7), within)
	SHLXQ(within, bits, bits)
	return bits
}

// consume passes the first bits of a peek.
func (s sequential) consume(bits, length reg.Register) {
	SHLXQ(length, bits, s.ahead)
	ADDQ(length, s.at)
}

// store sets coefficient k of the block.
func (s sequential) store(value reg.GPVirtual, k reg.Register) {
	place := GP64()
	MOVL(Mem{Base: s.coder, Index: k, Scale: 4}, place.As32())
	MOVW(value.As16(), Mem{Base: s.block, Index: place, Scale: 2})
}

func byteAt(m Mem) reg.GPVirtual {
	r := GP64()
	MOVBLZX(m, r.As32())
	return r
}
