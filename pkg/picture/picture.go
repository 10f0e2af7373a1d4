// Package picture turns the bytes of an image file into an upright grey picture.
//
// It reads JPEG, PNG, WebP, TIFF, BMP and PNM, told apart by their content. Grey is the Rec. 601 luma of the stored
// values: colour profiles and gamma are ignored. Transparent parts lie on mid-grey, where black and white drawings both show.
package picture

// Gray is a picture of one byte a pixel, row after row from the top.
type Gray struct {
	Width, Height int
	Pix           []uint8
	// The size of the upright picture before it was shrunk.
	OriginalWidth, OriginalHeight int
}

// Decode reads an image file, turns it upright as its EXIF data says, and averages it down until its longer side is at
// most maxSide. It never enlarges, and a maxSide of 0 sets no limit.
func Decode(data []byte, maxSide int) (Gray, error) {
	f, err := formatOf(data)
	if err != nil {
		return Gray{}, err
	}
	img, err := f.read(data)
	if err != nil {
		return Gray{}, err
	}
	size := img.Bounds().Size()
	width, height := fit(size.X, size.Y, maxSide)
	pix := shrink(lumaRows(img, f.videoRange), size.X, size.Y, width, height)
	stored := Gray{Width: width, Height: height, Pix: pix, OriginalWidth: size.X, OriginalHeight: size.Y}
	return upright(stored, orientationIn(f.exif(data))), nil
}
