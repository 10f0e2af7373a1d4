package sift

import (
	"math"
	"math/bits"

	"gossipdex/pkg/picture"
	"gossipdex/pkg/sift/internal/simd"
)

const (
	// baseSigma is the blur of an octave's first layer, in that octave's pixels.
	baseSigma = 1.6
	// doubledSigma is the blur that the doubled picture is taken to have already.
	doubledSigma = 1.0
	// tapReach is where a Gaussian is cut off, in standard deviations.
	tapReach = 2.6
	// white is the value of a white pixel in the layers.
	white = 4 * 255
	// smallestSide is the least that leaves a pixel to search inside the border.
	smallestSide = 2*border + 1
)

// sigmaAt is the blur of a layer, or of a place between two.
func sigmaAt(layer float64) float64 { return baseSigma * math.Exp2(layer/simd.Scales) }

// layer is a picture whose rows are made when first asked for, and overwritten once the search has left them behind.
type layer struct {
	simd.Plane
	made     int       // the rows before this one have been made
	source   *layer    // what this layer is a blur of; nil for the doubled picture
	taps     []float32 // that blur
	ringRows int       // a power of two
	memory   []float32
}

// octave is the scale space at one resolution, as a window that moves down the picture.
type octave struct {
	kernels       *simd.Kernels
	picture       picture.Gray
	width, height int
	pixelSize     float32 // in pixels of the picture
	doubled       layer
	layers        [simd.Layers]layer
	next          simd.Plane // the next octave's first layer, filled as this one goes by
	spare         []float32  // what next will use after that
	scratch       simd.BlurScratch
}

func newOctave(kernels *simd.Kernels) *octave {
	o := &octave{kernels: kernels}
	source, blur := &o.doubled, doubledSigma
	for i := range o.layers {
		l, sigma := &o.layers[i], sigmaAt(float64(i))
		l.source, l.taps = source, gaussianTaps(math.Sqrt(sigma*sigma-blur*blur))
		source, blur = l, sigma
	}
	o.sizeRings()
	return o
}

// gaussianTaps is a short filter with a standard deviation of sigma. Cutting off a Gaussian's tails narrows it, so it
// is widened until the variance is right.
func gaussianTaps(sigma float64) []float32 {
	const rounds = 20
	taps := make([]float32, 1+int(math.Round(tapReach*sigma)))
	width := sigma
	for range rounds {
		total, moment := -gaussian(0, width), 0.0
		for i := range taps {
			weight := 2 * gaussian(float64(i), width)
			total, moment = total+weight, moment+weight*float64(i*i)
		}
		for i := range taps {
			taps[i] = float32(gaussian(float64(i), width) / total)
		}
		width *= sigma / math.Sqrt(moment/total)
	}
	return taps
}

func gaussian(x, sigma float64) float64 { return math.Exp(-x * x / (2 * sigma * sigma)) }

// sizeRings gives each layer room for all the rows that may be wanted while the search stands on one row: by the fit,
// by descriptors, and by the blur that makes the layer after it.
func (o *octave) sizeRings() {
	ahead, radius := 0, 0 // of the layer after
	for i := simd.Layers - 1; i >= 0; i-- {
		reach := maxWander + 1
		if scale := i + sharper; scale >= 1 && scale <= simd.Scales {
			reach += descriptorReach(float32(sigmaAt(float64(scale) + maxOffset)))
		}
		ahead = max(reach, ahead+radius) + simd.Band - 1
		o.layers[i].ringRows = powerOfTwo(ahead + 1 + max(reach, radius))
		radius = len(o.layers[i].taps) - 1
	}
	o.doubled.ringRows = powerOfTwo(simd.Band + 2*radius)
}

func powerOfTwo(atLeast int) int { return 1 << bits.Len(uint(atLeast-1)) }

// start moves to the first octave of a picture, and reports whether it is large enough to search.
func (o *octave) start(pic picture.Gray) bool {
	o.picture, o.pixelSize = pic, 0.5
	if !o.resize(2*pic.Width-1, 2*pic.Height-1) {
		return false
	}
	o.doubled.reset(o.width, o.height)
	return true
}

// descend moves to the next octave, and reports whether it is large enough to search.
func (o *octave) descend() bool {
	o.extend(&o.layers[simd.Scales], o.height-1)
	base := o.next
	o.next.Pix, o.spare = o.spare, o.next.Pix
	o.pixelSize *= 2
	if !o.resize(base.Width, base.Height) {
		return false
	}
	o.layers[0].Plane, o.layers[0].made = base, base.Height
	return true
}

func (o *octave) resize(width, height int) bool {
	if min(width, height) < smallestSide {
		o.picture = picture.Gray{}
		if cap(o.next.Pix) < cap(o.spare) { // the next picture starts with the larger buffer
			o.next.Pix, o.spare = o.spare, o.next.Pix
		}
		return false
	}
	o.width, o.height = width, height
	for i := range o.layers {
		o.layers[i].reset(width, height)
	}
	o.next = planeIn(o.next.Pix, (width+1)/2, (height+1)/2, (height+1)/2, -1)
	return true
}

func (l *layer) reset(width, height int) {
	l.Plane = planeIn(l.memory, width, height, min(height, l.ringRows), l.ringRows-1)
	l.memory, l.made = l.Pix, 0
}

// planeIn lays a plane out in memory, or in new memory if that is too small.
func planeIn(memory []float32, width, height, rows, rowMask int) simd.Plane {
	stride := simd.StrideFor(width)
	if cap(memory) < rows*stride {
		memory = make([]float32, rows*stride)
	}
	return simd.Plane{Pix: memory[:rows*stride], Width: width, Height: height, Stride: stride, RowMask: rowMask}
}

// extend makes the rows of l down to y, or to its last.
func (o *octave) extend(l *layer, y int) {
	for y = min(y, o.height-1); l.made <= y; {
		if l.source == nil {
			o.kernels.Double(l.Row(l.made), o.pictureRow(l.made/2), o.pictureRow((l.made+1)/2))
			l.made++
			continue
		}
		o.extend(l.source, l.made+simd.Band-1+len(l.taps)-1)
		o.kernels.Blur(&l.Plane, &l.source.Plane, l.made, l.taps, &o.scratch)
		if l == &o.layers[simd.Scales] { // twice the first layer's blur
			for row := l.made; row < min(l.made+simd.Band, o.height); row += 2 {
				o.kernels.EveryOther(o.next.Row(row / 2)[:o.next.Width], l.Row(row))
			}
		}
		l.made += simd.Band
	}
}

func (o *octave) pictureRow(y int) []uint8 {
	return o.picture.Pix[y*o.picture.Width:][:o.picture.Width]
}

// neighbourhood points rows at row y of each layer and the rows on either side.
func (o *octave) neighbourhood(rows *simd.Neighbourhood, y int) {
	o.extend(&o.layers[simd.Layers-1], y+1)
	for i := range rows {
		l := &o.layers[i]
		rows[i][0], rows[i][1], rows[i][2] = l.Row(y-1), l.Row(y), l.Row(y+1)
	}
}

// around returns the layer on which to describe a point, with all the rows that this takes.
func (o *octave) around(point extremum) *simd.Plane {
	l := &o.layers[point.scale-sharper]
	o.extend(l, int(point.y)+descriptorReach(point.sigma))
	return &l.Plane
}
