package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"slices"
	"testing"
)

func TestTheDigestOfAJPEGGoesByPixelsAndNotByComments(t *testing.T) {
	digest := func(speck color.YCbCr, segment string) [32]byte {
		img := image.NewYCbCr(image.Rect(0, 0, 101, 75), image.YCbCrSubsampleRatio420)
		img.Y[len(img.Y)-1], img.Cr[len(img.Cr)-1] = speck.Y, speck.Cr
		var file bytes.Buffer
		if err := jpeg.Encode(&file, img, &jpeg.Options{Quality: 100}); err != nil {
			t.Fatal(err)
		}
		sum, err := Digest(slices.Insert(file.Bytes(), 2, []byte(segment)...))
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	const comment = "\xff\xfe\x00\x04hi"
	const upsideDown = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x03\x00\x00\x00\x00\x00\x00"
	plain := digest(color.YCbCr{}, "")
	if digest(color.YCbCr{}, comment) != plain {
		t.Error("a comment changed it")
	}
	for change, sum := range map[string][32]byte{
		"one pixel's luma":   digest(color.YCbCr{Y: 40}, ""),
		"one pixel's colour": digest(color.YCbCr{Cr: 40}, ""),
		"the orientation":    digest(color.YCbCr{}, upsideDown),
	} {
		if sum == plain {
			t.Errorf("%s did not change it", change)
		}
	}
}

func TestTheDigestTellsApartPNMsOfTheSameGrey(t *testing.T) {
	for _, files := range [][2]string{
		{"P3 1 1 255 100 100 100 ", "P3 1 1 255 100 100 101 "},
		{"P2 1 1 65535 40000 ", "P2 1 1 65535 40001 "},
	} {
		first, firstErr := Digest([]byte(files[0]))
		second, secondErr := Digest([]byte(files[1]))
		if firstErr != nil || secondErr != nil || first == second {
			t.Errorf("%q have the same digest, or fail: %v, %v", files, firstErr, secondErr)
		}
	}
}
