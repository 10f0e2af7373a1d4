// Command jpeg writes the amd64 assembly of pkg/picture/internal/jpeg. Each routine's contract, and the meaning of the
// constants, stand beside its plain twin in that package.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

//go:generate go run . -out ../../pkg/picture/internal/jpeg/kernels_amd64.s

func main() {
	start, white := ConstData("start", F32(levelShift+rounding)), ConstData("white", F32(255))
	for _, set := range []x86.Set{x86.AVX2, x86.AVX512} {
		transformDown(set)
		transformAcross(set, start, white)
	}
	decodeSequential()
	Generate()
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }

func base(slice string) reg.Register { return Load(Param(slice).Base(), GP64()) }

func copyOf(r reg.Register) reg.GPVirtual {
	c := GP64()
	MOVQ(r, c)
	return c
}
