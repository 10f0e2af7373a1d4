package picture

import (
	"bytes"
	"image"
	"image/color"

	library "github.com/kovidgoyal/imaging/jpeg"

	"gossipdex/pkg/picture/internal/jpeg"
)

func jpegHeader(file []byte) (image.Config, error) {
	size, err := jpeg.Size(file)
	return image.Config{Width: size.X, Height: size.Y}, err
}

// decodeJPEG leaves files without a plane of luma, such as CMYK, to the library.
func decodeJPEG(file []byte, n need) (image.Image, error) {
	f, err := jpeg.Parse(file)
	if err != nil {
		return nil, err
	}
	if !f.HasLuma() {
		ended, err := f.ForLibrary()
		if err != nil {
			return nil, err
		}
		return library.Decode(bytes.NewReader(ended))
	}
	planes, err := f.Decode(image.Pt(fit(f.Size.X, f.Size.Y, n.maxSide)), n.colour)
	if err != nil {
		return nil, err
	}
	return reduced{Gray: planes[0], chroma: planes[1:], original: f.Size}, nil
}

// reduced is a picture that was shrunk as it was decoded.
type reduced struct {
	*image.Gray
	// chroma is empty, or has Cb and Cr at sizes of their own.
	chroma   []*image.Gray
	original image.Point
}

func (reduced) ColorModel() color.Model { return color.YCbCrModel }

func (r reduced) At(x, y int) color.Color {
	chroma := [2]uint8{128, 128}
	for i, plane := range r.chroma {
		chroma[i] = plane.GrayAt(x*plane.Rect.Dx()/r.Rect.Dx(), y*plane.Rect.Dy()/r.Rect.Dy()).Y
	}
	return color.YCbCr{Y: r.GrayAt(x, y).Y, Cb: chroma[0], Cr: chroma[1]}
}
