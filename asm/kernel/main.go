// Command kernel writes the amd64 assembly of package kernel. Each routine is described once and
// emitted at both vector widths; its contract stands beside its plain twin in that package.
package main

import (
	. "github.com/mmcloughlin/avo/build"

	"gossipdex/asm/x86"
)

//go:generate go run . -out ../../pkg/kernel/routines_amd64.s -stubs ../../pkg/kernel/stubs_amd64.go -pkg kernel

func main() {
	for _, t := range []target{{x86.AVX2}, {x86.AVX512}} {
		t.dot()
		t.squaredDistance()
		t.blend()
		t.scale()
		t.signedSqrt()
		t.addMomentsBytes()
		t.addMomentsFloats()
		t.addIntegers()
		t.finishMoments()
		t.largestGap()
		t.narrow()
		t.restore()
		t.signDots()
		for _, e := range []element{bytes, floats} {
			t.pairDistances(e)
			t.addResidual(e)
			t.score(e)
		}
		t.centreWord()
		t.widenRange()
		t.roundWord()
		t.pack()
		t.turn()
		t.centreBytes()
		t.centreFloats()
		t.addDots()
		t.reach()
		t.sift()
		t.measureGaps()
		t.measureMargins()
		t.gains()
	}
	shrinkGaps()
	mergeGaps()
	shrinkMargins()
	mismatches()
	interleave()
	Generate()
}
