package simd

const (
	// Band is how many rows Blur makes at once, sharing the loads of their sources.
	Band = 8
	// MaxRadius is the farthest that a blur may reach.
	MaxRadius = 12
	// margin is the room on either side of a scratch row: MaxRadius, rounded up to a cache line.
	margin = 16
)

// Double fills 2·len(a) − 1 elements of dst with the sum of two rows at twice the resolution, interpolated linearly.
// Values come out at four times the mean of the pixels.
func (k *Kernels) Double(dst []float32, a, b []uint8) {
	const step = 8
	last := len(a) - 1
	bulk := last &^ (step - 1)
	dst, b = dst[:2*last+1], b[:len(a)]
	if bulk > 0 {
		k.double(dst[:2*bulk], a, b)
	}
	doubleGo(dst[2*bulk:2*last], a[bulk:], b[bulk:])
	dst[2*last] = 2 * (float32(a[last]) + float32(b[last]))
}

func doubleGo(dst []float32, a, b []uint8) {
	for x := range len(dst) / 2 {
		here, next := int32(a[x])+int32(b[x]), int32(a[x+1])+int32(b[x+1])
		dst[2*x], dst[2*x+1] = float32(2*here), float32(here+next)
	}
}

// EveryOther sets each dst[x] to src[2x].
func (k *Kernels) EveryOther(dst, src []float32) {
	const step = 8
	bulk := min(len(dst), len(src)/2) &^ (step - 1)
	if bulk > 0 {
		k.everyOther(dst[:bulk], src)
	}
	everyOtherGo(dst[bulk:], src[2*bulk:])
}

func everyOtherGo(dst, src []float32) {
	for x := range dst {
		dst[x] = src[2*x]
	}
}

// BlurScratch is the working memory of Blur.
type BlurScratch struct {
	rows   []float32
	starts [Band + 2*MaxRadius]int
}

// Blur makes the Band rows of dst from y on, by filtering src down and then across. taps[i] weighs the pixels at distance i,
// and there are at least two. Pixels beyond an edge repeat the edge.
func (k *Kernels) Blur(dst, src *Plane, y int, taps []float32, scratch *BlurScratch) {
	radius, n := len(taps)-1, Padded(src.Width)
	starts := scratch.starts[:Band+2*radius]
	for i := range starts {
		starts[i] = src.start(min(max(y-radius+i, 0), src.Height-1))
		_ = src.Pix[starts[i]+n-1]
	}
	stride := margin + n + margin
	if len(scratch.rows) < Band*stride {
		scratch.rows = make([]float32, Band*stride)
	}
	k.blurDown(scratch.rows[margin:], stride, n, src.Pix, starts, taps)
	for i := range Band {
		row := scratch.rows[i*stride:][:stride]
		first, last := row[margin], row[margin+src.Width-1]
		for x := range radius {
			row[margin-1-x], row[margin+src.Width+x] = first, last
		}
	}
	for i := range min(Band, src.Height-y) {
		k.blurAcross(dst.Row(y + i)[:n], scratch.rows[i*stride:][:stride], taps)
	}
}

func blurDownGo(dst []float32, stride, n int, src []float32, starts []int, taps []float32) {
	for i := range Band {
		filter(dst[i*stride:][:n], src, starts[i:], taps)
	}
}

// blurAcrossGo takes a src with a margin on either side.
func blurAcrossGo(dst, src, taps []float32) {
	var starts [2*MaxRadius + 1]int
	for i := range starts {
		starts[i] = margin - (len(taps) - 1) + i
	}
	filter(dst, src, starts[:], taps)
}

// filter sums the runs of src that begin at starts, weighed symmetrically about the middle one. It takes two taps a pass
// over whole runs, which the compiler can do without bounds checks.
func filter(dst, src []float32, starts []int, taps []float32) {
	radius := len(taps) - 1
	run := func(distance int) []float32 { return src[starts[radius+distance]:][:len(dst)] }
	centre, before, after, w0, w1 := run(0), run(-1), run(1), taps[0], taps[1]
	if radius%2 == 0 {
		w1 = 0 // the passes below start with this tap
	}
	for x := range dst {
		dst[x] = w0*centre[x] + w1*(before[x]+after[x])
	}
	for i := radius; i >= 2; i -= 2 {
		addTaps(dst, run(-i), run(i), run(1-i), run(i-1), taps[i], taps[i-1])
	}
}

// addTaps stays out of line, where its loop has the registers to itself.
//
//go:noinline
func addTaps(dst, a, b, c, d []float32, ab, cd float32) {
	a, b, c, d = a[:len(dst)], b[:len(dst)], c[:len(dst)], d[:len(dst)]
	for x := range dst {
		dst[x] += ab*(a[x]+b[x]) + cd*(c[x]+d[x])
	}
}
