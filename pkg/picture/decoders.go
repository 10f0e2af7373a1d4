package picture

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
	"image/png"

	"golang.org/x/image/bmp"
)

func decodePNG(file []byte) (image.Image, error) {
	img, err := png.Decode(bytes.NewReader(file))
	fillDepth(img)
	return img, err
}

// decodeBMP takes a pixel's fourth byte for padding unless the header has a mask for alpha. The library does not look.
func decodeBMP(file []byte) (image.Image, error) {
	const alphaMaskAt = 66
	img, err := bmp.Decode(bytes.NewReader(file))
	_, mask := split(file, alphaMaskAt)
	if m, ok := img.(*image.NRGBA); ok && startsWith(mask, "\x00\x00\x00\x00") {
		for i := 3; i < len(m.Pix); i += 4 {
			m.Pix[i] = 0xff
		}
	}
	return img, err
}

// decodeGIF gives the first frame in its place on the canvas, which it need not fill.
func decodeGIF(file []byte) (image.Image, error) {
	header, err := gif.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	whole := image.Rect(0, 0, header.Width, header.Height)
	frame, err := gif.Decode(bytes.NewReader(file))
	if err != nil || frame.Bounds() == whole {
		return frame, err
	}
	canvas := image.NewRGBA(whole)
	draw.Draw(canvas, frame.Bounds(), frame, frame.Bounds().Min, draw.Src)
	return canvas, nil
}
