package picture

import "image"

// Gray is a picture of one byte a pixel, row after row from the top.
type Gray struct {
	Width, Height int
	Pix           []uint8
	// The size of the upright picture before it was shrunk.
	OriginalWidth, OriginalHeight int
}

// Decode reads an image file, turns it upright as its metadata says, and averages it down until its longer side is at
// most maxSide. It never enlarges, and a maxSide of 0 sets no limit. Calls may overlap.
func Decode(data []byte, maxSide int) (Gray, error) {
	p, err := open(data, need{maxSide: maxSide})
	if err != nil {
		return Gray{}, err
	}
	return p.grey(maxSide), nil
}

// stored is a picture as its file holds it.
type stored struct {
	image.Image
	orientation orientation
	videoRange  bool
}

func open(data []byte, n need) (stored, error) {
	f, err := formatOf(data)
	if err != nil {
		return stored{}, err
	}
	img, err := f.read(data, n)
	if err != nil {
		return stored{}, err
	}
	return stored{img, f.orientation(data), f.videoRange}, nil
}

func (p stored) grey(maxSide int) Gray {
	if r, ok := p.Image.(reduced); ok {
		small := Gray{Width: r.Rect.Dx(), Height: r.Rect.Dy(), Pix: r.Pix, OriginalWidth: r.original.X, OriginalHeight: r.original.Y}
		return upright(small, p.orientation)
	}
	size := p.Bounds().Size()
	width, height := fit(size.X, size.Y, maxSide)
	pix := shrink(lumaRows(p.Image, p.videoRange), size.X, size.Y, width, height)
	return upright(Gray{Width: width, Height: height, Pix: pix, OriginalWidth: size.X, OriginalHeight: size.Y}, p.orientation)
}
