package jpeg

import "gossipdex/pkg/kernel/isa"

// assembly holds the routines that asm/jpeg generates.
var assembly = map[isa.Level]*kernels{
	isa.AVX2:   {transformDownAVX2, transformAcrossAVX2},
	isa.AVX512: {transformDownAVX512, transformAcrossAVX512},
}

//go:noescape
func transformDownAVX2(dst []float32, shares []share, src []int16, stride, n int, steps *steps)

//go:noescape
func transformDownAVX512(dst []float32, shares []share, src []int16, stride, n int, steps *steps)

//go:noescape
func transformAcrossAVX2(dst []uint8, dstStride int, src []float32, srcStride int, weights [][groupPixels]float32)

//go:noescape
func transformAcrossAVX512(dst []uint8, dstStride int, src []float32, srcStride int, weights [][groupPixels]float32)
