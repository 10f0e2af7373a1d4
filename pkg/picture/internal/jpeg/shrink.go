package jpeg

import (
	"image"
	"math"
)

const (
	// ringRows holds the finished rows that do not yet fill a band, and the nine at most that a row of blocks reaches.
	ringRows = 2 * band
	// dcRatio is the shrinking from which a block counts as its mean. A target pixel then spans two blocks each way.
	dcRatio = 2 * side
)

// integrals[x][u] is the sum, over the samples before x, of the inverse DCT's wave of frequency u (section A.3.3).
// A last row repeats the one before.
var integrals = func() (sums [side + 2][side]float64) {
	for x := range side {
		for u := range side {
			sums[x+1][u] = sums[x][u] + math.Cos(float64((2*x+1)*u)*math.Pi/(2*side))/2
		}
		sums[x+1][0] = float64(x+1) / math.Sqrt(side)
	}
	sums[side+1] = sums[side]
	return sums
}()

// axis maps samples to no more target pixels, in one direction.
type axis struct {
	from, to int64
	// frequencies is how many of the lowest count.
	frequencies int
}

// blocksUnder gives the range of blocks that a range of pixels covers.
func (a axis) blocksUnder(first, end int) (int, int) {
	return int(int64(first) * a.from / (side * a.to)), int((int64(end)*a.from-1)/(side*a.to)) + 1
}

// pixelAt gives the pixel in which a block starts, or the number of pixels if it starts beyond them.
func (a axis) pixelAt(block int) int { return int(min(a.to, int64(block)*side*a.to/a.from)) }

// weights gives what each frequency of a block adds to the mean under a pixel.
func (a axis) weights(pixel, block int) (w [side]float32) {
	ratio := float64(a.from) / float64(a.to)
	edge := func(pixel int) (int, float64) {
		at := min(max(float64(pixel)*ratio-float64(block*side), 0), side)
		return int(at), at - float64(int(at))
	}
	left, leftPart := edge(pixel)
	right, rightPart := edge(pixel + 1)
	for u := range a.frequencies {
		before := integrals[left][u]*(1-leftPart) + integrals[left+1][u]*leftPart
		through := integrals[right][u]*(1-rightPart) + integrals[right+1][u]*rightPart
		w[u] = float32((through - before) / ratio)
	}
	return w
}

// shrinker turns a component's rows of blocks into a picture. It first transforms down, into target rows that still hold
// frequencies across, and then transforms each band of those rows across.
type shrinker struct {
	*kernels
	picture *image.Gray
	blocks  image.Point
	x, y    axis
	steps   steps
	groups  []group
	shares  []share
	// ring has the target rows from done on, each at its number modulo ringRows.
	ring       []float32
	ringStride int
	done       int
	// pixels is a band of the picture, in whole groups.
	pixels []uint8
}

// group is some adjacent pixels of a row. It has weights for each frequency of the blocks under them.
type group struct {
	firstBlock int
	weights    [][groupPixels]float32
}

func newShrinker(c component, size image.Point, k *kernels) *shrinker {
	size = image.Pt(min(size.X, c.size.X), min(size.Y, c.size.Y))
	frequencies := side
	if c.size.X >= dcRatio*size.X && c.size.Y >= dcRatio*size.Y {
		frequencies = 1
	}
	s := &shrinker{
		kernels: k, picture: image.NewGray(image.Rectangle{Max: size}), blocks: c.blocks(),
		x: axis{int64(c.size.X), int64(size.X), frequencies},
		y: axis{int64(c.size.Y), int64(size.Y), frequencies},
	}
	s.ringStride = strideFor(s.blocks.X)
	s.ring = make([]float32, ringRows*s.ringStride)
	for first := 0; first < size.X; first += groupPixels {
		s.groups = append(s.groups, s.x.group(first, min(first+groupPixels, size.X)))
	}
	s.pixels = make([]uint8, band*len(s.groups)*groupPixels)
	if c.steps == nil { // no scan has this colour
		fill(s.picture.Pix, levelShift)
		return s
	}
	for k, step := range c.steps {
		row, column := zigzag[k]/side, zigzag[k]%side
		s.steps[row][column], s.steps[row][side+column] = float32(step), float32(step)
	}
	return s
}

func fill(pix []uint8, value uint8) {
	for i := range pix {
		pix[i] = value
	}
}

func (a axis) group(first, end int) group {
	firstBlock, endBlock := a.blocksUnder(first, end)
	g := group{firstBlock, make([][groupPixels]float32, (endBlock-firstBlock)*side)}
	for pixel := first; pixel < end; pixel++ {
		for block, end := a.blocksUnder(pixel, pixel+1); block < end; block++ {
			for u, weight := range a.weights(pixel, block) {
				g.weights[(block-firstBlock)*side+u][pixel-first] = weight
			}
		}
	}
	return g
}

func (s *shrinker) needsAC() bool { return s.y.frequencies > 1 }

// add takes the next row of blocks, and leaves zeros in its place.
func (s *shrinker) add(blockRow int, coefficients []int16, stride int) {
	height, finished := int(s.y.to), s.y.pixelAt(blockRow+1)
	s.shares = s.shares[:0]
	for y := s.y.pixelAt(blockRow); y <= min(finished, height-1); y++ {
		if w := s.y.weights(y, blockRow); w[0] != 0 {
			s.shares = append(s.shares, share{w, y % ringRows * s.ringStride})
		}
	}
	s.down(s.ring, s.shares, coefficients, stride, s.ringStride, &s.steps)
	for s.done+band <= finished || finished == height && s.done < height {
		s.finishBand()
	}
}

func (s *shrinker) finishBand() {
	rows := s.ring[s.done%ringRows*s.ringStride:][:band*s.ringStride]
	stride := len(s.pixels) / band
	for i, g := range s.groups {
		s.across(s.pixels[i*groupPixels:], stride, rows[g.firstBlock*side:], s.ringStride, g.weights)
	}
	clear(rows)
	for i := range min(band, int(s.y.to)-s.done) {
		copy(s.picture.Pix[(s.done+i)*s.picture.Stride:][:s.x.to], s.pixels[i*stride:])
	}
	s.done += band
}
