// Package simd holds SIFT's inner loops. Each has a plain Go form and assembly twins, which agree with it up to rounding.
//
// The methods of Kernels check every bound, as the assembly checks none. Most work in whole blocks, so their buffers
// must have room for Padded(n) elements, and what they leave beyond the first n means nothing.
package simd

import "gossipdex/pkg/kernel/isa"

// block is the most elements that a routine takes in one step.
const block = 64

// Padded rounds n up to whole blocks.
func Padded(n int) int { return (n + block - 1) &^ (block - 1) }

// Kernels is the set of routines for one instruction set.
type Kernels struct {
	double      func(dst []float32, a, b []uint8)
	blurDown    func(dst []float32, stride, n int, src []float32, starts []int, taps []float32)
	blurAcross  func(dst, src, taps []float32)
	everyOther  func(dst, src []float32)
	markExtrema func(marks []uint8, n int, rows *Neighbourhood, threshold float32)
	resample    func(dst, us, vs, scratch []float32, src *Plane, frame *Frame)
	polar       func(magnitudes []float32, angles []int32, patch []float32, side int)
	vote        func(dst *[Bearings]float32, magnitudes []float32, angles []int32, voters []voter, spread *bumps)
	pool        func(dst *Histogram, magnitudes []float32, angles []int32, side int, weights []cellWeights, shares *angleShares)
	quantize    func(dst *[Bins]uint8, src *Histogram, root bool)
}

var plain = Kernels{
	double: doubleGo, blurDown: blurDownGo, blurAcross: blurAcrossGo, everyOther: everyOtherGo,
	markExtrema: markExtremaGo, resample: resampleGo, polar: polarGo, vote: voteGo, pool: poolGo, quantize: quantizeGo,
}

// For returns the routines of a level, which must be one of isa.Usable.
func For(level isa.Level) *Kernels {
	if k, ok := assembly[level]; ok {
		return k
	}
	return &plain
}

// Plane is a picture, or the last few rows of one in a ring.
type Plane struct {
	Pix           []float32
	Width, Height int
	Stride        int // at least Padded(Width)
	RowMask       int // row y is kept at y & RowMask; -1 keeps all
}

// StrideFor is a stride for rows of a width. The odd cache line keeps a column's pixels out of one cache set.
func StrideFor(width int) int { return Padded(width) + 16 }

func (p *Plane) start(y int) int { return (y & p.RowMask) * p.Stride }

// Row returns row y with its padding.
func (p *Plane) Row(y int) []float32 { return p.Pix[p.start(y):][:Padded(p.Width)] }
