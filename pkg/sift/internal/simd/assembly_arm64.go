package simd

import "gossipdex/pkg/kernel/isa"

// assembly holds the routines that asm/neon generates from the declarations below. None needs a dot product of bytes.
var assembly = map[isa.Level]*Kernels{isa.NEON: neon(), isa.DotProd: neon()}

// neon starts from the plain twins, which stay in force for any routine without assembly.
func neon() *Kernels {
	k := plain
	k.double, k.blurDown, k.blurAcross, k.everyOther = doubleNEON, blurDownNEON, blurAcrossNEON, everyOtherNEON
	k.markExtrema, k.resample, k.polar = markExtremaNEON, resampleNEON, polarNEON
	k.vote, k.pool, k.quantize = voteNEON, poolNEON, quantizeNEON
	return &k
}

func doubleNEON(dst []float32, a, b []uint8)
func blurDownNEON(dst []float32, stride, n int, src []float32, starts []int, taps []float32)
func blurAcrossNEON(dst, src, taps []float32)
func everyOtherNEON(dst, src []float32)
func markExtremaNEON(marks []uint8, n int, rows *Neighbourhood, threshold float32)
func resampleNEON(dst, us, vs, scratch []float32, src *Plane, frame *Frame)
func polarNEON(magnitudes []float32, angles []int32, patch []float32, side int)
func voteNEON(dst *[Bearings]float32, magnitudes []float32, angles []int32, voters []voter, spread *bumps)
func poolNEON(dst *Histogram, magnitudes []float32, angles []int32, side int, weights []cellWeights, shares *angleShares)
func quantizeNEON(dst *[Bins]uint8, src *Histogram, root bool)
