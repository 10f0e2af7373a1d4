package simd

import (
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gossipdex/pkg/kernel/isa"
)

var oddWidths = []int{1, 2, 3, 7, 9, 17, 31, 63, 64, 65, 127, 129, 203}

// eachLevel holds the plain routines and their assembly twins to one answer, worked out in the test.
func eachLevel(t *testing.T, test func(t *testing.T, k *Kernels, rng *rand.Rand)) {
	for _, level := range isa.Usable() {
		t.Run(level.String(), func(t *testing.T) { test(t, For(level), rand.New(rand.NewPCG(1, 2))) })
	}
}

// fenced returns n unaligned elements between sentinels, which must be intact when the test ends.
func fenced[T float32 | int32 | uint8](t *testing.T, n int) []T {
	const fence, sentinel = 67, 113
	all := slices.Repeat([]T{sentinel}, fence+n+fence)
	t.Cleanup(func() {
		if slices.ContainsFunc(slices.Concat(all[:fence], all[fence+n:]), func(v T) bool { return v != sentinel }) {
			t.Errorf("a write fell outside a buffer of %d elements", n)
		}
	})
	return all[fence : fence+n : fence+n]
}

func random[T float32 | uint8](t *testing.T, rng *rand.Rand, n int) []T {
	values := fenced[T](t, n)
	for i := range values {
		values[i] = T(256 * rng.Float32())
	}
	return values
}

func randomPlane(t *testing.T, rng *rand.Rand, width, height int) *Plane {
	return &Plane{Pix: random[float32](t, rng, height*Padded(width)), Width: width, Height: height, Stride: Padded(width), RowMask: -1}
}

func wantNear(t *testing.T, got float32, want, tolerance float64, where ...int) {
	t.Helper()
	if near := math.Abs(float64(got)-want) <= tolerance; !near {
		t.Fatalf("at %v: got %v, want %v", where, got, want)
	}
}

// The generator's allocator knows 32 registers, and the mistake would not show on a processor that has them.
func TestAVX2RoutinesKeepToTheirRegisters(t *testing.T) {
	source, err := os.ReadFile("assembly_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	beyond := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b`)
	for routine := range strings.SplitSeq(string(source), "TEXT ·") {
		if name, _, _ := strings.Cut(routine, "("); strings.HasSuffix(name, "AVX2") && beyond.MatchString(routine) {
			t.Errorf("%s uses %s", name, beyond.FindString(routine))
		}
	}
}

func TestDouble(t *testing.T) {
	eachLevel(t, func(t *testing.T, k *Kernels, rng *rand.Rand) {
		for _, n := range oddWidths {
			a, b, dst := random[uint8](t, rng, n), random[uint8](t, rng, n), fenced[float32](t, 2*n-1)
			k.Double(dst, a, b)
			for x, got := range dst {
				wantNear(t, got, float64(int(a[x/2])+int(b[x/2])+int(a[(x+1)/2])+int(b[(x+1)/2])), 0, n, x)
			}
		}
	})
}

func TestEveryOther(t *testing.T) {
	eachLevel(t, func(t *testing.T, k *Kernels, rng *rand.Rand) {
		for _, n := range oddWidths {
			src, dst := random[float32](t, rng, n), fenced[float32](t, (n+1)/2)
			k.EveryOther(dst, src)
			for x, got := range dst {
				wantNear(t, got, float64(src[2*x]), 0, n, x)
			}
		}
	})
}

func TestBlur(t *testing.T) {
	const height = 2*Band + 1
	eachLevel(t, func(t *testing.T, k *Kernels, rng *rand.Rand) {
		for _, width := range oddWidths {
			for radius := 1; radius <= MaxRadius; radius++ {
				src, dst, taps := randomPlane(t, rng, width, height), randomPlane(t, rng, width, height), random[float32](t, rng, radius+1)
				scratch := BlurScratch{rows: fenced[float32](t, Band*(Padded(width)+2*margin))}
				for y := 0; y < height; y += Band {
					k.Blur(dst, src, y, taps, &scratch)
				}
				for i := range width * height {
					want := convolved(src, taps, i%width, i/width)
					wantNear(t, dst.Row(i / width)[i%width], want, 1e-5*want, width, radius, i)
				}
			}
		}
	})
}

func convolved(src *Plane, taps []float32, x, y int) (sum float64) {
	for dy := 1 - len(taps); dy < len(taps); dy++ {
		row := src.Row(min(max(y+dy, 0), src.Height-1))
		for dx := 1 - len(taps); dx < len(taps); dx++ {
			sum += float64(taps[max(dx, -dx)]) * float64(taps[max(dy, -dy)]) * float64(row[min(max(x+dx, 0), src.Width-1)])
		}
	}
	return sum
}

func TestExtrema(t *testing.T) {
	const threshold = 190
	eachLevel(t, func(t *testing.T, k *Kernels, rng *rand.Rand) {
		for _, width := range slices.Repeat(oddWidths, 10) {
			var rows Neighbourhood
			for i := range Layers * 3 {
				rows[i/3][i%3] = random[float32](t, rng, Padded(width))
			}
			var want []Extremum
			for i := range Scales * max(width-2, 0) {
				e := Extremum{X: 1 + i%(width-2), Scale: 1 + i/(width-2)}
				var all []float32
				for j := range 27 {
					s, y, x := j/9, j/3%3, j%3
					e.Cube[s][y][x] = rows[e.Scale+s][y][e.X-1+x] - rows[e.Scale+s-1][y][e.X-1+x]
					all = append(all, e.Cube[s][y][x])
				}
				if c := all[13]; c >= threshold && c == slices.Max(all) || c <= -threshold && c == slices.Min(all) {
					want = append(want, e)
				}
			}
			scratch := ExtremaScratch{marks: fenced[uint8](t, Scales*Padded(width)/8)}
			if got := k.Extrema(&rows, width, threshold, &scratch); !slices.Equal(got, want) {
				t.Fatalf("width %d: got %v, want %v", width, got, want)
			}
		}
	})
}

// fencedPatch has its outputs between sentinels.
func fencedPatch(t *testing.T, n int) *Patch {
	p := NewPatch(n)
	p.Magnitudes, p.Angles, p.samples = fenced[float32](t, len(p.Magnitudes)), fenced[int32](t, len(p.Angles)), fenced[float32](t, len(p.samples))
	p.scratch = fenced[float32](t, len(p.scratch))
	return p
}

func TestMeasure(t *testing.T) {
	eachLevel(t, func(t *testing.T, k *Kernels, rng *rand.Rand) {
		for trial := range 200 {
			n := 1 + trial%21
			src, p := randomPlane(t, rng, 37, 16), fencedPatch(t, n)
			src.Height, src.RowMask = 41, 15
			f := Frame{X: 37 * rng.Float32(), Y: 41 * rng.Float32(), StepX: 4*rng.Float32() - 2, StepY: 4*rng.Float32() - 2}
			k.Measure(p, src, &f)
			for i := range n * n {
				u, v, at := float64(i%n)-float64(n-1)/2, float64(i/n)-float64(n-1)/2, i/n*p.Side+i%n
				dx, dy := sampled(src, f, u+1, v)-sampled(src, f, u-1, v), sampled(src, f, u, v+1)-sampled(src, f, u, v-1)
				if math.IsNaN(dx + dy) {
					wantNear(t, p.Magnitudes[at], 0, 0, trial, i)
					continue
				}
				wantNear(t, p.Magnitudes[at], math.Hypot(dx, dy), 0.01, trial, i)
				turned := math.Remainder(float64(p.Angles[at])-math.Atan2(dy, dx)*perRadian, Turn)
				wantNear(t, float32(turned), 0, 0.6, trial, i)
			}
		}
	})
}

func sampled(src *Plane, f Frame, u, v float64) float64 {
	place := complex(float64(f.X), float64(f.Y)) + complex(u, v)*complex(float64(f.StepX), float64(f.StepY))
	x, y := real(place), imag(place)
	if x < 0 || y < 0 || x >= float64(src.Width-1) || y >= float64(src.Height-1) {
		return math.NaN()
	}
	var sum float64
	for corner := range 4 {
		column, row := int(x)+corner%2, int(y)+corner/2
		sum += (1 - math.Abs(x-float64(column))) * (1 - math.Abs(y-float64(row))) * float64(src.Row(row)[column])
	}
	return sum
}

func randomPatch(rng *rand.Rand, n int) *Patch {
	p := NewPatch(n)
	for i := range p.Angles {
		p.Magnitudes[i], p.Angles[i] = rng.Float32(), rng.Int32N(Turn)
	}
	return p
}

func TestVote(t *testing.T) {
	spread := func(bins float64) float32 { return float32(1 / (1 + bins)) }
	eachLevel(t, func(t *testing.T, k *Kernels, rng *rand.Rand) {
		for _, n := range []int{1, 3, 7, 14, 21} {
			p, weights, got := randomPatch(rng, n), random[float32](t, rng, n*n), (*[Bearings]float32)(fenced[float32](t, Bearings))
			k.Vote(got, p, NewBallot(p, func(x, y int) float32 { return weights[y*n+x] }, spread))
			for bin := range got {
				var want float64
				for i, weight := range weights {
					at := i/n*p.Side + i%n
					away := math.Remainder(float64(p.Angles[at])*Bearings/Turn-float64(bin), Bearings)
					want += float64(spread(math.Abs(away)) * weight * p.Magnitudes[at])
				}
				wantNear(t, got[bin], want, 1e-5*want, n, bin)
			}
		}
	})
}

func TestPool(t *testing.T) {
	eachLevel(t, func(t *testing.T, k *Kernels, rng *rand.Rand) {
		for _, n := range []int{1, 3, 7, 18, 21} {
			p, weights, got := randomPatch(rng, n), random[float32](t, rng, n*Cells), (*Histogram)(fenced[float32](t, Bins))
			k.Pool(got, p, NewPooling(n, func(i, cell int) float32 { return weights[i*Cells+cell] }))
			for bin := range got {
				var want float64
				for i := range n * n {
					x, y := i%n, i/n
					away := math.Remainder(float64(p.Angles[y*p.Side+x])*Directions/Turn-float64(bin%Directions), Directions)
					weight := weights[y*Cells+bin/Directions/Cells] * weights[x*Cells+bin/Directions%Cells]
					want += max(0, 1-math.Abs(away)) * float64(weight*p.Magnitudes[y*p.Side+x])
				}
				wantNear(t, got[bin], want, 1e-5*want, n, bin)
			}
		}
	})
}

func TestQuantize(t *testing.T) {
	eachLevel(t, func(t *testing.T, k *Kernels, rng *rand.Rand) {
		for trial := range 2 * Bins {
			root, filled := trial%2 == 0, trial/2 // the sparsest reach the cap, or are empty
			src, got := (*Histogram)(fenced[float32](t, Bins)), (*[Bins]uint8)(fenced[uint8](t, Bins))
			clear(src[:])
			var length, sum, clippedLength float64
			for _, bin := range rng.Perm(Bins)[:filled] {
				src[bin] = float32(rng.ExpFloat64())
				length = math.Hypot(length, float64(src[bin]))
			}
			var clipped [Bins]float64
			for bin, v := range src {
				clipped[bin] = min(float64(v), 0.2*length)
				sum, clippedLength = sum+clipped[bin], math.Hypot(clippedLength, clipped[bin])
			}
			k.Quantize(got, src, root)
			for bin, v := range clipped {
				want := v / max(clippedLength, 1e-9)
				if root {
					want = math.Sqrt(v / max(sum, 1e-9))
				}
				wantNear(t, float32(got[bin]), min(512*want, 255), 0.501, trial, bin)
			}
		}
	})
}
