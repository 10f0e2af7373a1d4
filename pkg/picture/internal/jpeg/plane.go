package jpeg

import "image"

// zigzag has the place in a block, row by row, of each coefficient in the order of coding (figure A.6).
var zigzag = func() (order [area]uint8) {
	k := 0
	for diagonal := range 2*side - 1 {
		for i := range diagonal + 1 {
			x, y := i, diagonal-i
			if diagonal%2 == 1 {
				x, y = y, x
			}
			if x < side && y < side {
				order[k] = uint8(y*side + x)
				k++
			}
		}
	}
	return order
}()

// plane holds some rows of a component's blocks. Their coefficients lie as pixels would, so that vectors span blocks.
type plane struct {
	coefficients []int16
	stride       int
	// heldRows is how many rows of blocks there is room for. Each lies at its number modulo this.
	heldRows int
	// flushed is the first row of blocks that the shrinker has not had.
	flushed int
	// nonzero has, for each block of a progressive file, the set of its AC coefficients that are not zero.
	nonzero []uint64
	// shrinker is nil if the component is not wanted.
	shrinker *shrinker
}

// allocate makes room, unless there is some already. One row of minimum coded units is enough, except where the scans of
// a progressive file add up to a component that is wanted: decoding depends only on which coefficients are not zero.
func (p *plane) allocate(f *frame, sampling image.Point) {
	if p.coefficients != nil {
		return
	}
	blocks := times(f.mcus, sampling)
	p.stride, p.heldRows = strideFor(blocks.X), sampling.Y
	if f.progressive {
		p.nonzero = make([]uint64, blocks.Y*p.stride/side)
	}
	if f.progressive && p.shrinker != nil {
		p.heldRows = blocks.Y
	}
	p.coefficients = make([]int16, p.heldRows*side*p.stride)
}

// strideFor is a whole number of vectors. The odd cache line keeps a block's rows out of one cache set.
func strideFor(blocks int) int { return (blocks*side+31)&^31 | 32 }

func (p *plane) row(y int) []int16 {
	return p.coefficients[y%p.heldRows*side*p.stride:][:side*p.stride]
}

func (p *plane) nonzeroAt(x, y int) *uint64 { return &p.nonzero[y*p.stride/side+x] }

// flush hands the rows of blocks above one to the shrinker, which leaves zeros in their place.
func (p *plane) flush(bottom int) {
	for y := p.flushed; p.shrinker != nil && y < min(bottom, p.shrinker.blocks.Y); y++ {
		p.shrinker.add(y, p.row(y), p.stride)
	}
	p.flushed = bottom
}

func (p *plane) finish() *image.Gray {
	if p.coefficients != nil {
		p.flush(p.shrinker.blocks.Y)
	}
	return p.shrinker.picture
}
