package sift

import (
	"math"

	"gossipdex/pkg/sift/internal/simd"
)

const (
	// cellWidth is the side of a descriptor's cell, in units of the keypoint's scale.
	cellWidth = 3.0
	// descriptorSamples is the number of gradients along each side of the grid.
	descriptorSamples = 18
	// descriptorStep is their spacing, in units of the keypoint's scale.
	descriptorStep = 0.78
	// sharper is how many layers below its own a keypoint is described. Differences across two steps of
	// the grid blur the gradients, and this makes up for it.
	sharper = 1
)

// descriptorReach is how many rows from its keypoint a descriptor can read: to the corner of its turned grid, and one
// each for rounding and interpolation.
func descriptorReach(sigma float32) int {
	return int(sigma*descriptorStep*(descriptorSamples+1)/2*math.Sqrt2) + 2
}

// describer computes descriptors.
type describer struct {
	kernels   *simd.Kernels
	root      bool
	patch     *simd.Patch
	pooling   *simd.Pooling
	frame     simd.Frame
	histogram *simd.Histogram // allocated apart, which aligns it
}

func newDescriber(kernels *simd.Kernels, kind Descriptor) *describer {
	return &describer{
		kernels: kernels, root: kind == RootSIFT, histogram: new(simd.Histogram),
		patch: simd.NewPatch(descriptorSamples), pooling: simd.NewPooling(descriptorSamples, cellWeight),
	}
}

// cellWeight shares a gradient linearly between the two nearest cells along one axis, under a Gaussian of half the
// descriptor's width.
func cellWeight(sample, cell int) float32 {
	place := (float64(sample) - (descriptorSamples-1)/2.0) * descriptorStep / cellWidth
	centre := float64(cell) - (simd.Cells-1)/2.0
	return float32(max(0, 1-math.Abs(place-centre)) * gaussian(place, simd.Cells/2.0))
}

func (d *describer) describe(dst *[Dim]uint8, plane *simd.Plane, point extremum, angle float32) {
	sin, cos := math.Sincos(float64(angle))
	step := descriptorStep * point.sigma
	d.frame = simd.Frame{X: point.x, Y: point.y, StepX: step * float32(cos), StepY: step * float32(sin)}
	d.kernels.Measure(d.patch, plane, &d.frame)
	d.kernels.Pool(d.histogram, d.patch, d.pooling)
	d.kernels.Quantize(dst, d.histogram, d.root)
}
