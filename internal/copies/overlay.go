package copies

import (
	"image"
	"math"

	"gossipdex/pkg/picture"
)

// overlay is two thumbnails on the pixels of the coarser one. Both are NaN where they do not overlap.
type overlay struct {
	width, height int
	a, b          []float32
	// area counts the pixels of the overlap.
	area int
}

var outside = float32(math.NaN())

func isOutside(v float32) bool { return math.IsNaN(float64(v)) }

// lay takes the transform from a to b, which must not shrink.
func lay(a, b picture.Gray, t transform) overlay {
	box := bounds(b, t.inverse()).Intersect(image.Rect(0, 0, a.Width, a.Height))
	o := overlay{width: box.Dx(), height: box.Dy()}
	o.a, o.b = make([]float32, o.width*o.height), make([]float32, o.width*o.height)
	across := max(1, int(math.Round(t.zoom())))
	var offsets []point // of the samples of b that make up a pixel of a
	for i := range across * across {
		within := complex(float64(i%across)+0.5, float64(i/across)+0.5)/complex(float64(across), 0) - (0.5 + 0.5i)
		offsets = append(offsets, t.apply(within)-t.shift)
	}
	for i := range o.a {
		x, y := box.Min.X+i%o.width, box.Min.Y+i/o.width
		centre := t.apply(complex(float64(x), float64(y)))
		var sum float32
		for _, offset := range offsets {
			sum += sample(b, centre+offset)
		}
		o.a[i], o.b[i] = outside, sum/float32(len(offsets))
		if !isOutside(sum) {
			o.a[i] = float32(a.Pix[y*a.Width+x])
			o.area++
		}
	}
	return o
}

// bounds is the box round a transformed picture.
func bounds(g picture.Gray, t transform) (box image.Rectangle) {
	for corner := range 4 {
		p := t.apply(complex(float64(corner%2*(g.Width-1)), float64(corner/2*(g.Height-1))))
		x, y := int(math.Round(real(p))), int(math.Round(imag(p)))
		box = box.Union(image.Rect(x, y, x+1, y+1))
	}
	return box
}

// sample interpolates between the four pixels round p.
func sample(g picture.Gray, p point) float32 {
	x, y := real(p), imag(p)
	if !(x >= 0 && y >= 0 && x < float64(g.Width-1) && y < float64(g.Height-1)) {
		return outside
	}
	column, row := int(x), int(y)
	right, down := float32(x-float64(column)), float32(y-float64(row))
	pix := g.Pix[row*g.Width+column:]
	upper := float32(pix[0]) + right*(float32(pix[1])-float32(pix[0]))
	lower := float32(pix[g.Width]) + right*(float32(pix[g.Width+1])-float32(pix[g.Width]))
	return upper + down*(lower-upper)
}

// blur applies the filter 1 2 1 each way to both thumbnails, which hides how each was resampled. The rim is lost.
func (o *overlay) blur() {
	const rim = 2
	for _, pix := range [][]float32{o.a, o.b} {
		for _, step := range []int{1, o.width, 1, o.width} {
			for i := range len(pix) - step {
				pix[i] = (pix[i] + pix[i+step]) / 2
			}
		}
	}
	for y := range o.height {
		for x := range o.width {
			if x >= o.width-rim || y >= o.height-rim {
				o.a[y*o.width+x] = outside
			}
		}
	}
}

// block holds the moments of a square of an overlay.
type block struct {
	meanA, meanB, varianceA, varianceB, covariance float64
	// weight is three times as much in the middle as at the edge, where frames, banners and logos lie.
	weight float64
}

// blocks cuts the overlay into squares, and leaves out those that lie mostly outside the overlap.
func (o *overlay) blocks(side int) []block {
	centrality := func(start, size int) float64 { return math.Sin(math.Pi * min(1, float64(start+side/2)/float64(size))) }
	var blocks []block
	for top := 0; top < o.height; top += side {
		for left := 0; left < o.width; left += side {
			k, pixels := o.moments(image.Rect(left, top, min(left+side, o.width), min(top+side, o.height)))
			if 2*pixels >= side*side {
				k.weight = 0.5 + centrality(left, o.width)*centrality(top, o.height)
				blocks = append(blocks, k)
			}
		}
	}
	return blocks
}

func (o *overlay) moments(box image.Rectangle) (k block, pixels int) {
	var sumA, sumB, squaresA, squaresB, products float64
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for i := y*o.width + box.Min.X; i < y*o.width+box.Max.X; i++ {
			if isOutside(o.a[i]) {
				continue
			}
			a, b := float64(o.a[i]), float64(o.b[i])
			sumA, sumB = sumA+a, sumB+b
			squaresA, squaresB = squaresA+a*a, squaresB+b*b
			products += a * b
			pixels++
		}
	}
	n := float64(pixels)
	k.meanA, k.meanB = sumA/n, sumB/n
	k.varianceA = max(0, squaresA/n-k.meanA*k.meanA)
	k.varianceB = max(0, squaresB/n-k.meanB*k.meanB)
	k.covariance = products/n - k.meanA*k.meanB
	return k, pixels
}
