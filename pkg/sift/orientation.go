package sift

import (
	"math"

	"gossipdex/pkg/sift/internal/simd"
)

const (
	// compassSamples is the number of gradients along each side of the grid.
	compassSamples = 14
	// compassStep is their spacing, and compassSigma the width of their Gaussian weight, in units of the keypoint's scale.
	compassStep, compassSigma = 0.65, 1.5
	// voteSigma is the width of the Gaussian that spreads a vote, in bins.
	voteSigma = 1.0
	// rivalShare is how high a second peak must be, against the highest, to make a second feature.
	rivalShare = 0.8
)

// compass finds the dominant gradient directions round a point.
type compass struct {
	kernels *simd.Kernels
	patch   *simd.Patch
	ballot  *simd.Ballot
	frame   simd.Frame
	heights [simd.Bearings]float32
	angles  []float32
}

func newCompass(kernels *simd.Kernels) *compass {
	patch := simd.NewPatch(compassSamples)
	spread := func(bins float64) float32 {
		if bins > 5*voteSigma { // the tail would be denormal, and slow
			return 0
		}
		return float32(gaussian(bins, voteSigma))
	}
	return &compass{kernels: kernels, patch: patch, ballot: simd.NewBallot(patch, voteWeight, spread)}
}

// voteWeight is a Gaussian, cut off at the circle that fits in the grid.
func voteWeight(x, y int) float32 {
	const middle = (compassSamples - 1) / 2.0
	steps := math.Hypot(float64(x)-middle, float64(y)-middle)
	if steps > compassSamples/2.0 {
		return 0
	}
	return float32(gaussian(steps*compassStep, compassSigma))
}

// directions returns the angles of the histogram's high peaks. They hold until the next call.
func (c *compass) directions(plane *simd.Plane, point extremum) []float32 {
	const bins = simd.Bearings
	c.frame = simd.Frame{X: point.x, Y: point.y, StepX: compassStep * point.sigma}
	c.kernels.Measure(c.patch, plane, &c.frame)
	c.kernels.Vote(&c.heights, c.patch, c.ballot)
	var highest uint32 // heights are not negative, so their bits order them, without a branch
	for _, height := range &c.heights {
		highest = max(highest, math.Float32bits(height))
	}
	least := rivalShare * math.Float32frombits(highest)
	c.angles = c.angles[:0]
	for bin, here := range &c.heights {
		if here < least {
			continue
		}
		if left, right := c.heights[(bin+bins-1)%bins], c.heights[(bin+1)%bins]; here > left && here >= right {
			top := float32(bin) + (left-right)/(2*((left-here)+(right-here))) // of the parabola through the three
			turns := top/bins + 1
			c.angles = append(c.angles, 2*math.Pi*(turns-float32(int(turns))))
		}
	}
	return c.angles
}
