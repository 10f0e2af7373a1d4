package picture

import (
	"image"
	"image/color"
)

// Colour is a picture in colour.
type Colour struct {
	*image.YCbCr
	// The size of the upright picture before it was shrunk.
	OriginalWidth, OriginalHeight int
}

// Thumbnail is like [Decode], but keeps the colours.
func Thumbnail(data []byte, maxSide int) (Colour, error) {
	p, err := open(data, need{maxSide: maxSide, colour: true})
	if err != nil {
		return Colour{}, err
	}
	// The eye asks less of chroma, so a few samples for each pixel will do.
	const samplesAcross = 4
	size := p.Bounds().Size()
	width, height := fit(size.X, size.Y, maxSide)
	grid := image.Pt(min(size.X, samplesAcross*width), min(size.Y, samplesAcross*height))
	blue, red := sampleChroma(p.Image, grid)
	shrunk := func(plane []uint8) []uint8 {
		pix := shrink(func(y int) []uint8 { return plane[y*grid.X:][:grid.X] }, grid.X, grid.Y, width, height)
		return upright(Gray{Width: width, Height: height, Pix: pix}, p.orientation).Pix
	}
	grey := p.grey(maxSide)
	small := &image.YCbCr{
		Y: grey.Pix, Cb: shrunk(blue), Cr: shrunk(red), YStride: grey.Width, CStride: grey.Width,
		SubsampleRatio: image.YCbCrSubsampleRatio444, Rect: image.Rect(0, 0, grey.Width, grey.Height),
	}
	return Colour{small, grey.OriginalWidth, grey.OriginalHeight}, nil
}

// sampleChroma gives the planes Cb and Cr at the points of a grid. The grey backdrop adds nothing to them.
func sampleChroma(img image.Image, grid image.Point) (blue, red []uint8) {
	bounds := img.Bounds()
	for y := range grid.Y {
		for x := range grid.X {
			at := bounds.Min.Add(image.Pt(x*bounds.Dx()/grid.X, y*bounds.Dy()/grid.Y))
			c := color.YCbCrModel.Convert(img.At(at.X, at.Y)).(color.YCbCr)
			blue = append(blue, c.Cb)
			red = append(red, c.Cr)
		}
	}
	return blue, red
}
