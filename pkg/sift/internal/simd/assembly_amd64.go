package simd

import "gossipdex/pkg/kernel/isa"

// assembly holds the routines that asm/sift generates.
var assembly = map[isa.Level]*Kernels{
	isa.AVX2: {
		double: doubleAVX2, blurDown: blurDownAVX2, blurAcross: blurAcrossAVX2, everyOther: everyOtherAVX2,
		markExtrema: markExtremaAVX2, resample: resampleAVX2, polar: polarAVX2, vote: voteAVX2, pool: poolAVX2, quantize: quantizeAVX2,
	},
	isa.AVX512: {
		double: doubleAVX512, blurDown: blurDownAVX512, blurAcross: blurAcrossAVX512, everyOther: everyOtherAVX512,
		markExtrema: markExtremaAVX512, resample: resampleAVX512, polar: polarAVX512, vote: voteAVX512, pool: poolAVX512, quantize: quantizeAVX512,
	},
}

func doubleAVX2(dst []float32, a, b []uint8)
func doubleAVX512(dst []float32, a, b []uint8)

func blurDownAVX2(dst []float32, stride, n int, src []float32, starts []int, taps []float32)
func blurDownAVX512(dst []float32, stride, n int, src []float32, starts []int, taps []float32)

func blurAcrossAVX2(dst, src, taps []float32)
func blurAcrossAVX512(dst, src, taps []float32)

func everyOtherAVX2(dst, src []float32)
func everyOtherAVX512(dst, src []float32)

func markExtremaAVX2(marks []uint8, n int, rows *Neighbourhood, threshold float32)
func markExtremaAVX512(marks []uint8, n int, rows *Neighbourhood, threshold float32)

func resampleAVX2(dst, us, vs, scratch []float32, src *Plane, frame *Frame)
func resampleAVX512(dst, us, vs, scratch []float32, src *Plane, frame *Frame)

func polarAVX2(magnitudes []float32, angles []int32, patch []float32, side int)
func polarAVX512(magnitudes []float32, angles []int32, patch []float32, side int)

func voteAVX2(dst *[Bearings]float32, magnitudes []float32, angles []int32, voters []voter, spread *bumps)
func voteAVX512(dst *[Bearings]float32, magnitudes []float32, angles []int32, voters []voter, spread *bumps)

func poolAVX2(dst *Histogram, magnitudes []float32, angles []int32, side int, weights []cellWeights, shares *angleShares)
func poolAVX512(dst *Histogram, magnitudes []float32, angles []int32, side int, weights []cellWeights, shares *angleShares)

func quantizeAVX2(dst *[Bins]uint8, src *Histogram, root bool)
func quantizeAVX512(dst *[Bins]uint8, src *Histogram, root bool)
