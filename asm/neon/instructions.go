package main

import (
	"strconv"
	"strings"
)

// instruction emits a vector instruction and returns its destination, which comes first, as in Arm's manual.
type instruction func(destination vector, sources ...vector) vector

// define makes an instruction from its text in Arm's syntax and its encoding, both without the registers D, N and M.
// Go's assembler lacks most of these, so all are written as words, with the text as a comment.
func define(text string, encoding uint32) instruction {
	return func(destination vector, sources ...vector) vector {
		text, word := text, encoding
		for i, v := range append([]vector{destination}, sources...) {
			text = strings.Replace(text, "DNM"[i:i+1], strconv.Itoa(int(v)), 1)
			word |= uint32(v) << []int{0, 5, 16}[i]
		}
		emit("WORD $0x%08x // %s", word, text)
		return destination
	}
}

// Arithmetic on four floats. Those named First take the first lane of M for every lane.
var (
	fadd      = define("fadd vD.4s, vN.4s, vM.4s", 0x4e20d400)
	fsub      = define("fsub vD.4s, vN.4s, vM.4s", 0x4ea0d400)
	fabd      = define("fabd vD.4s, vN.4s, vM.4s", 0x6ea0d400) // |N − M|
	fmul      = define("fmul vD.4s, vN.4s, vM.4s", 0x6e20dc00)
	fmulFirst = define("fmul vD.4s, vN.4s, vM.s[0]", 0x4f809000)
	fdiv      = define("fdiv vD.4s, vN.4s, vM.4s", 0x6e20fc00)
	fmla      = define("fmla vD.4s, vN.4s, vM.4s", 0x4e20cc00) // D + N·M
	fmlaFirst = define("fmla vD.4s, vN.4s, vM.s[0]", 0x4f801000)
	fmls      = define("fmls vD.4s, vN.4s, vM.4s", 0x4ea0cc00) // D − N·M
	fmin      = define("fmin vD.4s, vN.4s, vM.4s", 0x4ea0f400)
	fmax      = define("fmax vD.4s, vN.4s, vM.4s", 0x4e20f400)
	fmaxnm    = define("fmaxnm vD.4s, vN.4s, vM.4s", 0x4e20c400) // passes over NaN
	fcmge     = define("fcmge vD.4s, vN.4s, vM.4s", 0x6e20e400)
	fcmgt     = define("fcmgt vD.4s, vN.4s, vM.4s", 0x6ea0e400)
	fabs      = define("fabs vD.4s, vN.4s", 0x4ea0f800)
	fneg      = define("fneg vD.4s, vN.4s", 0x6ea0f800)
	fsqrt     = define("fsqrt vD.4s, vN.4s", 0x6ea1f800)
	frsqrte   = define("frsqrte vD.4s, vN.4s", 0x6ea1d800)        // 1/√N to 8 bits
	frsqrts   = define("frsqrts vD.4s, vN.4s, vM.4s", 0x4ea0fc00) // (3 − N·M)/2
	faddp     = define("faddp vD.4s, vN.4s, vM.4s", 0x6e20d400)   // sums of neighbours
	fminv     = define("fminv sD, vN.4s", 0x6eb0f800)
	fmaxv     = define("fmaxv sD, vN.4s", 0x6e30f800)
)

// Arithmetic on two doubles.
var (
	fadd2d  = define("fadd vD.2d, vN.2d, vM.2d", 0x4e60d400)
	fsub2d  = define("fsub vD.2d, vN.2d, vM.2d", 0x4ee0d400)
	fmla2d  = define("fmla vD.2d, vN.2d, vM.2d", 0x4e60cc00)
	fmls2d  = define("fmls vD.2d, vN.2d, vM.2d", 0x4ee0cc00)
	faddp2d = define("faddp vD.2d, vN.2d, vM.2d", 0x6e60d400)
)

// Conversions. Those that end in 2 take or fill the upper half.
var (
	fcvtns = define("fcvtns vD.4s, vN.4s", 0x4e21a800) // to the nearest, ties to even
	fcvtzs = define("fcvtzs vD.4s, vN.4s", 0x4ea1b800) // towards zero
	scvtf  = define("scvtf vD.4s, vN.4s", 0x4e21d800)
	fcvtl  = define("fcvtl vD.2d, vN.2s", 0x0e617800)
	fcvtl2 = define("fcvtl2 vD.2d, vN.4s", 0x4e617800)
	fcvtn  = define("fcvtn vD.2s, vN.2d", 0x0e616800)
	fcvtn2 = define("fcvtn2 vD.4s, vN.2d", 0x4e616800)
	uxtl   = define("uxtl vD.4s, vN.4h", 0x2f10a400)
	uxtl2  = define("uxtl2 vD.4s, vN.8h", 0x6f10a400)
)

// Arithmetic on integers.
var (
	add       = define("add vD.4s, vN.4s, vM.4s", 0x4ea08400)
	sub       = define("sub vD.4s, vN.4s, vM.4s", 0x6ea08400)
	cmgt      = define("cmgt vD.4s, vN.4s, vM.4s", 0x4ea03400)
	mla       = define("mla vD.4s, vN.4s, vM.4s", 0x4ea09400)
	addp      = define("addp vD.4s, vN.4s, vM.4s", 0x4ea0bc00)
	addv      = define("addv sD, vN.4s", 0x4eb1b800)
	add8h     = define("add vD.8h, vN.8h, vM.8h", 0x4e608400)
	addp8h    = define("addp vD.8h, vN.8h, vM.8h", 0x4e60bc00)
	addv8h    = define("addv hD, vN.8h", 0x4e71b800)
	uqsub8h   = define("uqsub vD.8h, vN.8h, vM.8h", 0x6e602c00) // stops at zero
	umin8h    = define("umin vD.8h, vN.8h, vM.8h", 0x6e606c00)
	isZero8h  = define("cmeq vD.8h, vN.8h, #0", 0x4e609800)
	addp16b   = define("addp vD.16b, vN.16b, vM.16b", 0x4e20bc00)
	uabd16b   = define("uabd vD.16b, vN.16b, vM.16b", 0x6e207400)
	uaddl     = define("uaddl vD.8h, vN.8b, vM.8b", 0x2e200000)
	smull     = define("smull vD.8h, vN.8b, vM.8b", 0x0e20c000)
	smull2    = define("smull2 vD.8h, vN.16b, vM.16b", 0x4e20c000)
	umull     = define("umull vD.8h, vN.8b, vM.8b", 0x2e20c000)
	umull2    = define("umull2 vD.8h, vN.16b, vM.16b", 0x6e20c000)
	uaddlp    = define("uaddlp vD.4s, vN.8h", 0x6e602800)          // sums of neighbours
	sadalp    = define("sadalp vD.4s, vN.8h", 0x4e606800)          // D + sums of neighbours
	udot      = define("udot vD.4s, vN.16b, vM.16b", 0x6e809400)   // needs DotProd
	sdotFirst = define("sdot vD.4s, vN.16b, vM.4b[0]", 0x4f80e000) // needs DotProd
)

// Logic and shuffles.
var (
	zero     = define("movi vD.2d, #0", 0x6f00e400)
	and      = define("and vD.16b, vN.16b, vM.16b", 0x4e201c00)
	orr      = define("orr vD.16b, vN.16b, vM.16b", 0x4ea01c00)
	orn      = define("orn vD.16b, vN.16b, vM.16b", 0x4ee01c00) // N or not M
	eor      = define("eor vD.16b, vN.16b, vM.16b", 0x6e201c00)
	bit      = define("bit vD.16b, vN.16b, vM.16b", 0x6ea01c00)   // N where M is set, else D
	tbl      = define("tbl vD.16b, {vN.16b}, vM.16b", 0x4e000000) // N's bytes at M, or zero beyond
	dup      = define("dup vD.4s, vN.s[0]", 0x4e040400)
	dup8h    = define("dup vD.8h, vN.h[0]", 0x4e020400)
	dup2d    = define("dup vD.2d, vN.d[0]", 0x4e080400)
	ext4     = define("ext vD.16b, vN.16b, vM.16b, #4", 0x6e002000)  // N's last three lanes, M's first
	ext12    = define("ext vD.16b, vN.16b, vM.16b, #12", 0x6e006000) // N's last lane, M's first three
	evens    = define("uzp1 vD.4s, vN.4s, vM.4s", 0x4e801800)
	evens8h  = define("uzp1 vD.8h, vN.8h, vM.8h", 0x4e401800)
	evens16b = define("uzp1 vD.16b, vN.16b, vM.16b", 0x4e001800)
)

// Interleaving the lower halves of two vectors, and the upper.
var (
	zip   = [2]instruction{define("zip1 vD.4s, vN.4s, vM.4s", 0x4e803800), define("zip2 vD.4s, vN.4s, vM.4s", 0x4e807800)}
	zip8h = [2]instruction{define("zip1 vD.8h, vN.8h, vM.8h", 0x4e403800), define("zip2 vD.8h, vN.8h, vM.8h", 0x4e407800)}
	zip2d = [2]instruction{define("zip1 vD.2d, vN.2d, vM.2d", 0x4ec03800), define("zip2 vD.2d, vN.2d, vM.2d", 0x4ec07800)}
)

func move(to, from vector) vector { return orr(to, from, from) }

// fold combines a power of two of vectors pairwise, in order, into the first. It spoils the others.
func fold(combine instruction, vectors []vector) vector {
	if len(vectors) == 1 {
		return vectors[0]
	}
	half := len(vectors) / 2
	return combine(vectors[0], fold(combine, vectors[:half]), fold(combine, vectors[half:]))
}

// total leaves the sum of all the floats in every lane of the first vector.
func total(sums []vector) vector {
	v := fold(fadd, sums)
	faddp(v, v, v)
	return faddp(v, v, v)
}

// totalOfDoubles is total for doubles.
func totalOfDoubles(sums []vector) vector {
	v := fold(fadd2d, sums)
	return faddp2d(v, v, v)
}
