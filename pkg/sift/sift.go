package sift

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gossipdex/pkg/kernel/isa"
	"gossipdex/pkg/picture"
	"gossipdex/pkg/sift/internal/simd"
	"gossipdex/pkg/vec"
)

// Dim is the length of a descriptor.
const Dim = simd.Bins

// Descriptor names the way in which a histogram x becomes bytes, each capped at 255.
type Descriptor string

const (
	// RootSIFT is round(512·√(x/‖x‖₁)).
	RootSIFT Descriptor = "rootsift"
	// SIFT is round(512·x/‖x‖₂).
	SIFT Descriptor = "sift"
)

// Options are the settings of an Extractor.
type Options struct {
	Descriptor Descriptor
	// ContrastThreshold drops faint keypoints. It has OpenCV's meaning: three times the least difference of Gaussians,
	// where white is 1.
	ContrastThreshold float32
	// MaxFeatures keeps that many features of the highest contrast; 0 keeps all.
	MaxFeatures int
}

// DefaultOptions suit retrieval, which wants descriptors from dim and hazy photos too.
func DefaultOptions() Options {
	return Options{Descriptor: RootSIFT, ContrastThreshold: 0.01}
}

// Keypoint is a feature's place in the upright original picture.
type Keypoint struct {
	// X runs right and Y down, in pixels. The centre of the top left pixel is (0, 0).
	X, Y float32
	// Scale is the standard deviation of the blur at which it was found, in pixels: half of OpenCV's size.
	Scale float32
	// Angle is the direction of the dominant gradient, in radians from 0 up to 2π, turning from X towards Y.
	Angle float32
}

// Features holds a row of Descriptors, as bytes, for each of Keypoints.
type Features struct {
	Keypoints   []Keypoint
	Descriptors vec.Matrix
}

// Extractor finds features. It keeps its working memory between pictures, and serves one goroutine at a time.
type Extractor struct {
	options   Options
	octave    *octave
	detector  *detector
	compass   *compass
	describer *describer
	found     []feature
}

// feature has its keypoint in pixels of the picture that was given.
type feature struct {
	Keypoint
	contrast   float32
	descriptor [Dim]uint8
}

// NewExtractor checks the options.
func NewExtractor(options Options) (*Extractor, error) { return newExtractor(options, isa.Best()) }

func newExtractor(o Options, level isa.Level) (*Extractor, error) {
	if o.Descriptor != RootSIFT && o.Descriptor != SIFT {
		return nil, fmt.Errorf("the descriptor %q is neither %s nor %s", o.Descriptor, RootSIFT, SIFT)
	}
	if inRange := o.ContrastThreshold >= 0 && o.ContrastThreshold <= 1; !inRange {
		return nil, fmt.Errorf("the contrast threshold %v is not between 0 and 1", o.ContrastThreshold)
	}
	if o.MaxFeatures < 0 {
		return nil, fmt.Errorf("the number of features to keep, %d, is negative", o.MaxFeatures)
	}
	kernels := simd.For(level)
	return &Extractor{
		options:   o,
		octave:    newOctave(kernels),
		detector:  newDetector(kernels, o.ContrastThreshold),
		compass:   newCompass(kernels),
		describer: newDescriber(kernels, o.Descriptor),
	}, nil
}

// Extract returns the features of a picture, from the finest octave to the coarsest. The result is the caller's to keep.
func (e *Extractor) Extract(pic picture.Gray) Features {
	e.found = e.found[:0]
	for more := e.octave.start(pic); more; more = e.octave.descend() {
		for point := range e.detector.extrema(e.octave) {
			e.describe(point)
		}
	}
	return export(e.found, strongest(e.found, e.options.MaxFeatures), pic)
}

func (e *Extractor) describe(point extremum) {
	plane, pixel := e.octave.around(point), e.octave.pixelSize
	for _, angle := range e.compass.directions(plane, point) {
		e.found = append(e.found, feature{
			Keypoint: Keypoint{X: point.x * pixel, Y: point.y * pixel, Scale: point.sigma * pixel, Angle: angle},
			contrast: point.contrast,
		})
		e.describer.describe(&e.found[len(e.found)-1].descriptor, plane, point, angle)
	}
}

// strongest lists, in order, the indices of the limit features of highest contrast, or of all if limit is 0.
func strongest(found []feature, limit int) []int {
	kept := make([]int, len(found))
	for i := range kept {
		kept[i] = i
	}
	if limit > 0 && limit < len(kept) {
		slices.SortFunc(kept, func(a, b int) int { return cmp.Or(cmp.Compare(found[b].contrast, found[a].contrast), a-b) })
		kept = kept[:limit]
		slices.Sort(kept)
	}
	return kept
}

// export copies the kept features out, and undoes the picture's shrinking.
func export(found []feature, kept []int, pic picture.Gray) Features {
	zoomX := float32(cmp.Or(pic.OriginalWidth, pic.Width)) / float32(pic.Width)
	zoomY := float32(cmp.Or(pic.OriginalHeight, pic.Height)) / float32(pic.Height)
	zoom := float32(math.Sqrt(float64(zoomX * zoomY)))
	keypoints, descriptors := make([]Keypoint, len(kept)), make([]uint8, len(kept)*Dim)
	for row, i := range kept {
		f := &found[i]
		keypoints[row] = Keypoint{X: (f.X+0.5)*zoomX - 0.5, Y: (f.Y+0.5)*zoomY - 0.5, Scale: f.Scale * zoom, Angle: f.Angle}
		copy(descriptors[row*Dim:], f.descriptor[:])
	}
	return Features{Keypoints: keypoints, Descriptors: vec.Matrix{Dim: Dim, Bytes: descriptors}}
}
