package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gossipdex/asm/x86"
)

// vote keeps two whole histograms in registers, one for each voter of a pair, to hide the latency of adding.
func (t target) vote() {
	const phases = turn / bearings
	signature := fmt.Sprintf("func(dst *[%d]float32, magnitudes []float32, angles []int32, voters []uint64, spread *[%d][%d]float32)",
		bearings, phases, 2*bearings)
	t.function("vote", signature, func() {
		dst, magnitudes, angles, voters, spread := integer(Param("dst")), base("magnitudes"), base("angles"), base("voters"), integer(Param("spread"))
		vectors := bearings / t.Lanes()
		sums := x86.Several(2*vectors, func(int) vector { return t.Zero() })
		loop("pairs", x86.Length("voters"), 2, func(i reg.GPVirtual) {
			for half := range 2 {
				voter := Mem{Base: voters, Index: i, Scale: 8, Disp: 8 * half}
				index, bin, start := GP64(), GP64(), GP64()
				MOVL(voter, index.As32())
				MOVBQZX(element(angles, index), bin)
				IMUL3Q(U32(2*bearings), bin, start)
				ANDQ(U32((phases-1)*2*bearings), start)
				SHRQ(U8(log2(phases)), bin)
				SUBQ(bin, start)
				weight := t.Apply(VMULPS, t.Broadcast(voter.Offset(4)), t.Broadcast(element(magnitudes, index)))
				for v := range vectors {
					VFMADD231PS(element(spread, start).Offset(4*bearings+v*t.Width), weight, sums[half*vectors+v])
				}
			}
		})
		for v := range vectors {
			VMOVUPS(t.Apply(VADDPS, sums[v], sums[vectors+v]), Mem{Base: dst, Disp: v * t.Width})
		}
	})
}
