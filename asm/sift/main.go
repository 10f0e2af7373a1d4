// Command sift writes the amd64 assembly of pkg/sift/internal/simd. Each routine is described once and emitted at both
// vector widths. Its contract, and the meaning of the constants, stand beside its plain twin in that package.
package main

import (
	. "github.com/mmcloughlin/avo/build"

	"gossipdex/asm/x86"
)

//go:generate go run . -out ../../pkg/sift/internal/simd/assembly_amd64.s

const (
	band       = 8
	maxRadius  = 12
	margin     = 16
	scales     = 3
	layers     = scales + 3
	turn       = 256
	bearings   = 32
	cells      = 4
	directions = 8
	bins       = cells * cells * directions
)

func main() {
	for _, t := range []target{{x86.AVX2}, {x86.AVX512}} {
		t.double()
		t.blurDown()
		t.blurAcross()
		t.everyOther()
		t.markExtrema()
		t.resample()
		t.polar()
		t.vote()
		t.pool()
		t.quantize()
	}
	Generate()
}
