package jpeg

import "gossipdex/pkg/kernel/isa"

// assembly holds the routines that asm/jpeg generates.
var assembly = map[isa.Level]*kernels{
	isa.AVX2:   {decodeSequentialBMI2, transformDownAVX2, transformAcrossAVX2},
	isa.AVX512: {decodeSequentialBMI2, transformDownAVX512, transformAcrossAVX512},
}

func decodeSequentialBMI2(r *bitReader, slots []slot, first, end int) (next int)

func transformDownAVX2(dst []float32, shares []share, src []int16, stride, n int, steps *steps)

func transformDownAVX512(dst []float32, shares []share, src []int16, stride, n int, steps *steps)

func transformAcrossAVX2(dst []uint8, dstStride int, src []float32, srcStride int, weights [][groupPixels]float32)

func transformAcrossAVX512(dst []uint8, dstStride int, src []float32, srcStride int, weights [][groupPixels]float32)
