package picture

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"
	"slices"

	"golang.org/x/sync/semaphore"
)

// heifHeader gives the size of the file's largest picture. The libraries would start their WebAssembly for it, and
// one of them sees only a file's first 32 KB.
func heifHeader(file []byte) (largest image.Config, err error) {
	if _, isCut := withoutTrailer(file); isCut {
		return image.Config{}, io.ErrUnexpectedEOF
	}
	all, _ := heifProperties(file)
	for _, property := range all {
		if property.kind != "ispe" {
			continue
		}
		size := fields(property.body)
		size.version()
		width := size.next(4)
		height := size.next(4)
		if float64(width)*float64(height) > float64(largest.Width)*float64(largest.Height) {
			largest = image.Config{Width: width, Height: height}
		}
	}
	if largest.Width == 0 {
		return image.Config{}, errors.New("it holds no still picture")
	}
	return largest, nil
}

// withoutTrailer drops what follows the last whole box, unless that is a part of the picture.
func withoutTrailer(file []byte) (whole []byte, isCut bool) {
	end := 0
	for b := range boxes(file) {
		if !b.isCut {
			end = b.end
		} else if b.kind == "ftyp" || b.kind == "meta" || b.kind == "mdat" {
			return nil, true
		}
	}
	return file[:end], false
}

// decoding bounds the pixels in WebAssembly on all cores together, as each takes some 30 bytes there.
var decoding = semaphore.NewWeighted(MaxPixels)

// decodeHEIF gives a file's primary picture. Its brand need not name the codec, so the properties decide.
func decodeHEIF(file []byte) (image.Image, error) {
	header, err := heifHeader(file)
	if err != nil {
		return nil, err
	}
	pixels := int64(header.Width) * int64(header.Height)
	_ = decoding.Acquire(context.Background(), pixels) // only a context could fail it
	defer decoding.Release(pixels)

	file, _ = withoutTrailer(file)
	all, _ := heifProperties(file)
	switch {
	case has(all, "hvcC"):
		return decodeHEIC(branded(file, "heic"))
	case has(all, "av1C"):
		return decodeAVIF(branded(file, "avif"))
	}
	return nil, unsupported("a HEIF picture that is coded in neither HEVC nor AV1")
}

// branded gives a copy with another major brand. Given that of a still picture, the libraries neither refuse the file
// nor decode a whole animation.
func branded(file []byte, brand string) []byte {
	file = bytes.Clone(file)
	copy(file[8:], brand)
	return file
}

func has(properties []box, kind string) bool {
	return slices.ContainsFunc(properties, func(b box) bool { return b.kind == kind })
}

// heifOrientation gives the turns that are left to make: libheif makes them, and libavif does not.
// In this container they overrule any EXIF tag.
func heifOrientation(file []byte) (o orientation) {
	all, primary := heifProperties(file)
	if has(all, "hvcC") {
		return o
	}
	for _, property := range primary {
		body := fields(property.body)
		value := body.next(1)
		switch property.kind {
		case "irot":
			for range value & 3 {
				o = o.turnedLeft()
			}
		case "imir":
			o = o.mirrored(value&1 == 1)
		}
	}
	return o
}
