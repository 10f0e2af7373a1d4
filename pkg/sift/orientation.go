package sift

import (
	"math"

	"gossipdex/pkg/sift/internal/simd"
)

const (
	// compassBins is the resolution of the histogram of directions.
	compassBins = 36
	// compassSamples is the number of gradients along each side of the grid.
	compassSamples = 14
	// compassStep is their spacing, and compassSigma the width of their Gaussian weight, in units of the keypoint's scale.
	compassStep, compassSigma = 0.65, 1.5
	// rivalShare is how high a second peak must be, against the highest, to make a second feature.
	rivalShare = 0.8
)

// compass finds the dominant gradient directions round a point.
type compass struct {
	kernels *simd.Kernels
	patch   *simd.Patch
	frame   simd.Frame
	votes   []vote
	angles  []float32
}

// vote is a gradient of the patch that lies inside the round window.
type vote struct {
	index  int32
	weight float32
}

func newCompass(kernels *simd.Kernels) *compass {
	c := &compass{kernels: kernels, patch: simd.NewPatch(compassSamples)}
	const middle = (compassSamples - 1) / 2.0
	for y := range compassSamples {
		for x := range compassSamples {
			if steps := math.Hypot(float64(x)-middle, float64(y)-middle); steps <= compassSamples/2.0 {
				c.votes = append(c.votes, vote{int32(y*c.patch.Side + x), float32(gaussian(steps*compassStep, compassSigma))})
			}
		}
	}
	return c
}

// directions returns the angles of the histogram's high peaks. They hold until the next call.
func (c *compass) directions(plane *simd.Plane, point extremum) []float32 {
	c.frame = simd.Frame{X: point.x, Y: point.y, StepX: compassStep * point.sigma}
	c.kernels.Measure(c.patch, plane, &c.frame)
	heights, highest := c.histogram()
	c.angles = c.angles[:0]
	for bin := range compassBins {
		left, here, right := heights[bin], heights[bin+1], heights[bin+2]
		if here >= rivalShare*highest && here > left && here >= right {
			turns := (float32(bin) + (left-right)/(2*(left-2*here+right))) / compassBins // the top of a parabola
			if turns++; turns >= 1 {
				turns--
			}
			c.angles = append(c.angles, 2*math.Pi*turns)
		}
	}
	return c.angles
}

// histogram shares each vote between its two nearest bins and smooths the result. Bin b is heights[b+1], so that the
// first and last have both their neighbours beside them.
func (c *compass) histogram() (heights [compassBins + 2]float32, highest float32) {
	const wrap = 3
	var raw [wrap + compassBins + wrap]float32
	magnitudes, angles := c.patch.Magnitudes, c.patch.Angles
	for _, v := range c.votes {
		place := uint32(uint8(angles[v.index])) * compassBins
		weight := v.weight * magnitudes[v.index]
		beyond := weight * float32(place%simd.Turn) * (1.0 / simd.Turn)
		raw[wrap+place/simd.Turn] += weight - beyond
		raw[wrap+place/simd.Turn+1] += beyond
	}
	raw[wrap] += raw[wrap+compassBins]
	for i := range wrap {
		raw[i], raw[wrap+compassBins+i] = raw[compassBins+i], raw[wrap+i]
	}
	for i := range heights {
		heights[i] = raw[i] + raw[i+4] + 4*(raw[i+1]+raw[i+3]) + 6*raw[i+2]
		if heights[i] > highest {
			highest = heights[i]
		}
	}
	return heights, highest
}
