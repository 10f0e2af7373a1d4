package sift

import (
	"iter"
	"math"

	"gossipdex/pkg/sift/internal/simd"
)

const (
	// border is the margin of an octave in which no keypoint is sought.
	border = 5
	// edgeRatio is the largest ratio of principal curvatures that is not an edge.
	edgeRatio = 10
	// maxOffset is how far from its sample a fitted peak may lie. It is above a half so that a peak midway between two
	// samples is not passed back and forth until it is lost.
	maxOffset = 0.6
	// maxFits is how many samples a fit may try.
	maxFits = 5
	// maxWander is how many rows a fit may move from where it began.
	maxWander = 3
	// sampleShare is the part of the threshold that a sample must reach to be worth fitting.
	sampleShare = 0.8
	// roundingNoise is a contrast that rounding alone can give on a flat picture.
	roundingNoise = 1e-6 * white
)

// sample is a place in an octave's differences of Gaussians: at scale s, layer s+1 minus layer s.
type sample struct{ x, y, scale int32 }

// extremum is a fitted peak, in its octave's pixels.
type extremum struct {
	x, y, sigma float32
	scale       int
	contrast    float32
}

// detector finds the extrema of an octave.
type detector struct {
	kernels   *simd.Kernels
	threshold float32 // in the layers' units
	rows      simd.Neighbourhood
	scratch   simd.ExtremaScratch
	taken     map[sample]struct{} // where fits ended, since several can end in one place
}

func newDetector(kernels *simd.Kernels, contrastThreshold float32) *detector {
	return &detector{kernels: kernels, threshold: max(contrastThreshold*white/simd.Scales, roundingNoise), taken: map[sample]struct{}{}}
}

// extrema moves the octave's window down the picture, and yields each extremum while the window is on it.
func (d *detector) extrema(o *octave) iter.Seq[extremum] {
	return func(yield func(extremum) bool) {
		clear(d.taken)
		for y := border; y < o.height-border; y++ {
			o.neighbourhood(&d.rows, y)
			found := d.kernels.Extrema(&d.rows, o.width, sampleShare*d.threshold, &d.scratch)
			for i := range found {
				start := sample{int32(found[i].X), int32(y), int32(found[i].Scale)}
				if point, ok := d.refine(o, start, &found[i].Cube); ok && !yield(point) {
					return
				}
			}
		}
	}
}

// refine follows quadratic fits from a sample to the one nearest the peak, and reports whether that makes a keypoint.
func (d *detector) refine(o *octave, start sample, cube *simd.Cube) (extremum, bool) {
	at := start
	for fit := range maxFits {
		if at.x < border || int(at.x) >= o.width-border || at.y < border || int(at.y) >= o.height-border ||
			at.scale < 1 || at.scale > simd.Scales || max(at.y-start.y, start.y-at.y) > maxWander {
			break
		}
		if fit > 0 {
			o.neighbourhood(&d.rows, int(at.y))
			cube.Fill(&d.rows, int(at.x), int(at.scale))
		}
		p := fitPeak(cube)
		distance := max(abs(p.dx), abs(p.dy), abs(p.ds))
		if distance < maxOffset {
			return d.accept(at, p)
		}
		if near := distance < 2*maxWander; !near { // also NaN, from a singular fit
			break
		}
		at = sample{at.x + round(p.dx), at.y + round(p.dy), at.scale + round(p.ds)}
	}
	return extremum{}, false
}

func (d *detector) accept(at sample, p peak) (extremum, bool) {
	if p.onEdge || abs(p.value) < d.threshold {
		return extremum{}, false
	}
	before := len(d.taken)
	d.taken[at] = struct{}{}
	return extremum{
		x: float32(at.x) + p.dx, y: float32(at.y) + p.dy, sigma: float32(sigmaAt(float64(at.scale) + float64(p.ds))),
		scale: int(at.scale), contrast: abs(p.value),
	}, len(d.taken) > before
}

// peak is the stationary point of the quadratic through a sample's neighbours, relative to that sample.
type peak struct {
	dx, dy, ds, value float32
	onEdge            bool
}

// fitPeak solves H·offset = −g, for the gradient g and Hessian H at a sample, by H's cofactors.
func fitPeak(d *simd.Cube) peak {
	centre := d[1][1][1]
	gx, gy, gs := (d[1][1][2]-d[1][1][0])/2, (d[1][2][1]-d[1][0][1])/2, (d[2][1][1]-d[0][1][1])/2
	xx, yy, ss := d[1][1][2]+d[1][1][0]-2*centre, d[1][2][1]+d[1][0][1]-2*centre, d[2][1][1]+d[0][1][1]-2*centre
	xy := (d[1][2][2] - d[1][2][0] - d[1][0][2] + d[1][0][0]) / 4
	xs := (d[2][1][2] - d[2][1][0] - d[0][1][2] + d[0][1][0]) / 4
	ys := (d[2][2][1] - d[2][0][1] - d[0][2][1] + d[0][0][1]) / 4

	cxx, cyy, css := yy*ss-ys*ys, xx*ss-xs*xs, xx*yy-xy*xy
	cxy, cxs, cys := xs*ys-xy*ss, xy*ys-xs*yy, xy*xs-xx*ys
	scale := -1 / (xx*cxx + xy*cxy + xs*cxs)
	dx, dy, ds := scale*(cxx*gx+cxy*gy+cxs*gs), scale*(cxy*gx+cyy*gy+cys*gs), scale*(cxs*gx+cys*gy+css*gs)
	return peak{
		dx: dx, dy: dy, ds: ds, value: centre + (gx*dx+gy*dy+gs*ds)/2,
		onEdge: (xx+yy)*(xx+yy)*edgeRatio >= (edgeRatio+1)*(edgeRatio+1)*css,
	}
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

func round(v float32) int32 { return int32(math.RoundToEven(float64(v))) }
