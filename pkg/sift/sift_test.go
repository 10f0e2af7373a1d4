package sift

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gossipdex/pkg/kernel/isa"
	"gossipdex/pkg/picture"
)

func extractorFor(t testing.TB, options Options, level isa.Level) *Extractor {
	t.Helper()
	e, err := newExtractor(options, level)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func extract(t testing.TB, pic picture.Gray) Features {
	return extractorFor(t, DefaultOptions(), isa.Best()).Extract(pic)
}

func draw(width, height int, grey func(x, y float64) float64) picture.Gray {
	pic := picture.Gray{Width: width, Height: height, Pix: make([]uint8, width*height), OriginalWidth: width, OriginalHeight: height}
	for i := range pic.Pix {
		pic.Pix[i] = uint8(min(max(math.Round(grey(float64(i%width), float64(i/width))), 0), 255))
	}
	return pic
}

type blob struct{ x, y, sigma, height float64 }

// blobs is a grey plane with Gaussian bumps on it.
func blobs(all ...blob) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		grey := 128.0
		for _, b := range all {
			if squared := ((x-b.x)*(x-b.x) + (y-b.y)*(y-b.y)) / (b.sigma * b.sigma); squared < 25 {
				grey += b.height * math.Exp(-squared/2)
			}
		}
		return grey
	}
}

func scene(width, height int) func(x, y float64) float64 {
	rng := rand.New(rand.NewPCG(3, 4))
	all := make([]blob, width*height/60)
	for i := range all {
		all[i] = blob{float64(width) * rng.Float64(), float64(height) * rng.Float64(), 1.2 + 2*rng.ExpFloat64(), 25 * rng.NormFloat64()}
	}
	return blobs(all...)
}

func noise(width, height int) picture.Gray {
	rng := rand.New(rand.NewPCG(5, 6))
	return draw(width, height, func(_, _ float64) float64 { return 255 * rng.Float64() })
}

func (f Features) row(i int) []uint8 { return f.Descriptors.Slice(i, i+1).Bytes }

func (k Keypoint) distanceTo(x, y float64) float64 { return math.Hypot(float64(k.X)-x, float64(k.Y)-y) }

// squaredDistance may stop early once it is past enough.
func squaredDistance(a, b []uint8, enough int) (sum int) {
	for i := 0; i < Dim && sum <= enough; i += 8 {
		p, q := (*[8]uint8)(a[i:]), (*[8]uint8)(b[i:])
		for j := range p {
			sum += (int(p[j]) - int(q[j])) * (int(p[j]) - int(q[j]))
		}
	}
	return sum
}

// shareFound is the share of want that got holds too: at the same place, scale and angle, and with a descriptor within
// the distance given.
func shareFound(got, want Features, distance int) float64 {
	found := 0
	for i, w := range want.Keypoints {
		for j, g := range got.Keypoints {
			if g.distanceTo(float64(w.X), float64(w.Y)) < 0.2*float64(w.Scale) && math.Abs(float64(g.Scale/w.Scale)-1) < 0.1 &&
				math.Abs(math.Remainder(float64(g.Angle-w.Angle), 2*math.Pi)) < 0.1 &&
				squaredDistance(got.row(j), want.row(i), math.MaxInt) <= distance*distance {
				found++
				break
			}
		}
	}
	return float64(found) / float64(len(want.Keypoints))
}

// The difference of the blurs s and ks responds most to a blob of width s·√k.
func TestBlobIsFoundAtItsPlaceAndScale(t *testing.T) {
	for _, level := range isa.Usable() {
		for _, b := range []blob{{40.3, 51.8, 2, 100}, {61, 47, 3.3, -100}, {55.5, 60.5, 6, 80}, {70.2, 58.9, 11, -60}} {
			options := Options{Descriptor: SIFT, ContrastThreshold: 0.04}
			found := extractorFor(t, options, level).Extract(draw(141, 120, blobs(b))).Keypoints
			if len(found) == 0 {
				t.Errorf("%v: nothing found for %v", level, b)
			}
			for _, k := range found {
				if k.distanceTo(b.x, b.y) > 0.04*b.sigma || math.Abs(float64(k.Scale)*math.Exp2(1.0/6)/b.sigma-1) > 0.05 {
					t.Errorf("%v: found %v for %v", level, k, b)
				}
			}
		}
	}
}

func TestAngleIsThatOfTheSlope(t *testing.T) {
	for _, angle := range []float64{0, 0.7, 2, 3.5, 6.1} {
		bump := blobs(blob{40, 40, 4, 40})
		found := extract(t, draw(81, 81, func(x, y float64) float64 {
			return bump(x, y) + 5*((x-40)*math.Cos(angle)+(y-40)*math.Sin(angle))
		})).Keypoints
		if !slices.ContainsFunc(found, func(k Keypoint) bool {
			return k.distanceTo(40, 40) < 1 && math.Abs(math.Remainder(float64(k.Angle)-angle, 2*math.Pi)) < 0.05
		}) {
			t.Errorf("a slope at %v gives %v", angle, found)
		}
	}
}

func TestKeypointsAreInPixelsOfTheOriginal(t *testing.T) {
	pic := draw(60, 50, blobs(blob{30, 20, 3, 100}))
	small := extract(t, pic).Keypoints[0]
	pic.OriginalWidth, pic.OriginalHeight = 240, 200
	if k := extract(t, pic).Keypoints[0]; k.distanceTo(121.5, 81.5) > 0.2 || k.Scale != 4*small.Scale {
		t.Errorf("got %v from %v", k, small)
	}
}

func TestFeaturesTurnAndGrowWithThePicture(t *testing.T) {
	const side, margin = 160, 35
	grey := scene(side, side)
	upright := extract(t, draw(side, side, grey))
	for _, c := range []struct{ angle, zoom float64 }{{math.Pi / 2, 1}, {0.6, 1}, {4, 1.5}} {
		sin, cos := math.Sincos(c.angle)
		centre := side / 2 * c.zoom
		turned := extract(t, draw(int(2*centre), int(2*centre), func(x, y float64) float64 {
			x, y = (x-centre)/c.zoom, (y-centre)/c.zoom
			return grey(side/2+x*cos+y*sin, side/2-x*sin+y*cos)
		}))
		var want Features
		for i, k := range upright.Keypoints {
			if k.distanceTo(side/2, side/2) < side/2-margin {
				x, y := (float64(k.X)-side/2)*c.zoom, (float64(k.Y)-side/2)*c.zoom
				want.Keypoints = append(want.Keypoints,
					Keypoint{float32(centre + x*cos - y*sin), float32(centre + x*sin + y*cos), k.Scale * float32(c.zoom), k.Angle + float32(c.angle)})
				want.Descriptors = want.Descriptors.Append(upright.Descriptors.Slice(i, i+1))
			}
		}
		if share := shareFound(turned, want, 80); len(want.Keypoints) < 30 || share < 0.7 {
			t.Errorf("%+v: %.2f of %d features follow", c, share, len(want.Keypoints))
		}
	}
}

func TestInstructionSetsAgree(t *testing.T) {
	pic := draw(203, 151, scene(203, 151))
	want := extractorFor(t, DefaultOptions(), isa.Generic).Extract(pic)
	for _, level := range isa.Usable() {
		got := extractorFor(t, DefaultOptions(), level).Extract(pic)
		if share := min(shareFound(got, want, 5), shareFound(want, got, 5)); share < 0.98 {
			t.Errorf("%v shares %.3f of its features with plain Go", level, share)
		}
	}
}

func TestRingsLoseNoRowThatIsNeeded(t *testing.T) {
	pic := noise(150, 900)
	ringed, whole := extractorFor(t, DefaultOptions(), isa.Best()), extractorFor(t, DefaultOptions(), isa.Best())
	whole.octave.doubled.ringRows = 2048
	for i := range whole.octave.layers {
		whole.octave.layers[i].ringRows = 2048
	}
	if !reflect.DeepEqual(ringed.Extract(pic), whole.Extract(pic)) {
		t.Error("the features change when every row is kept")
	}
}

func TestAnySizeInAnyOrderGivesTheSameFeatures(t *testing.T) {
	sizes := [][2]int{{300, 200}, {0, 0}, {1, 1}, {1, 500}, {5000, 2}, {3000, 9}, {7, 3000}, {32, 33}, {33, 32}, {65, 129}, {310, 90}}
	for side := 2; side < 26; side++ {
		sizes = append(sizes, [2]int{side, side}, [2]int{40, side})
	}
	for _, level := range isa.Usable() {
		options := Options{Descriptor: RootSIFT}
		reused := extractorFor(t, options, level)
		for _, size := range sizes {
			pic := noise(size[0], size[1])
			got := reused.Extract(pic)
			if !reflect.DeepEqual(got, extractorFor(t, options, level).Extract(pic)) {
				t.Errorf("%v, %v: earlier pictures change the features", level, size)
			}
			if got.Descriptors.Dim != Dim || got.Descriptors.Rows() != len(got.Keypoints) {
				t.Errorf("%v, %v: %d descriptors for %d keypoints", level, size, got.Descriptors.Rows(), len(got.Keypoints))
			}
			for _, k := range got.Keypoints {
				if valid := k.X > 0 && k.X < float32(size[0]) && k.Y > 0 && k.Y < float32(size[1]) && k.Angle >= 0 && k.Angle < 2*math.Pi; !valid {
					t.Errorf("%v, %v: keypoint %v", level, size, k)
				}
			}
		}
	}
}

func TestFlatPictureHasNoFeatures(t *testing.T) {
	for _, grey := range []float64{0, 77, 255} {
		pic := draw(90, 70, func(_, _ float64) float64 { return grey })
		if found := extractorFor(t, Options{Descriptor: SIFT}, isa.Best()).Extract(pic).Keypoints; len(found) > 0 {
			t.Errorf("grey %v gives %v", grey, found)
		}
	}
}

func TestRootSIFTIsTheRootOfSIFT(t *testing.T) {
	pic := draw(120, 100, scene(120, 100))
	root, options := extract(t, pic), DefaultOptions()
	options.Descriptor = SIFT
	plain := extractorFor(t, options, isa.Best()).Extract(pic)
	for i := range plain.Keypoints {
		var sum float64
		for _, v := range plain.row(i) {
			sum += float64(v)
		}
		for bin, v := range root.row(i) {
			if back := float64(v) * float64(v) / (512 * 512) * sum; math.Abs(back-float64(plain.row(i)[bin])) > 3 {
				t.Fatalf("feature %d, bin %d: RootSIFT %d for SIFT %d of %v", i, bin, v, plain.row(i)[bin], sum)
			}
		}
	}
}

func TestMaxFeaturesKeepsTheStrongest(t *testing.T) {
	pic := draw(150, 60, blobs(blob{30, 30, 3, 40}, blob{75, 30, 3, -110}, blob{120, 30, 3, 70}))
	all, options := extract(t, pic), DefaultOptions()
	options.MaxFeatures = 1
	got := extractorFor(t, options, isa.Best()).Extract(pic)
	if len(got.Keypoints) != 1 || got.Keypoints[0].distanceTo(75, 30) > 1 {
		t.Fatalf("kept %v", got.Keypoints)
	}
	if !bytes.Equal(got.row(0), all.row(slices.Index(all.Keypoints, got.Keypoints[0]))) {
		t.Error("the keypoint has another's descriptor")
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, options := range []Options{{}, {"surf", 0, 0}, {SIFT, -1, 0}, {SIFT, float32(math.NaN()), 0}, {SIFT, 2, 0}, {SIFT, 0, -1}} {
		if _, err := NewExtractor(options); err == nil {
			t.Errorf("%+v is taken", options)
		}
	}
}

func BenchmarkExtract(b *testing.B) {
	pic := draw(400, 300, scene(400, 300))
	for _, level := range isa.Usable() {
		b.Run(level.String(), func(b *testing.B) {
			e := extractorFor(b, DefaultOptions(), level)
			for b.Loop() {
				e.Extract(pic)
			}
		})
	}
}
