package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"slices"
	"strings"

	"github.com/kovidgoyal/imaging/jpeg"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"
)

const (
	// MaxPixels is the largest picture that Decode takes: 268 megapixels.
	MaxPixels = 1 << 28
	// MaxLength is the longest side that Decode takes.
	MaxLength = 200_000

	// pixelsPerByte bounds what a file of a given length may claim. JPEG spends at least a bit on every 8 × 8 block.
	pixelsPerByte = 512
	// blankPage is an A4 scan at 600 dpi, which the other compressed formats can hold in next to nothing.
	blankPage = 36_000_000
)

// format is a kind of image file.
type format struct {
	name       string
	signatures []string // how a file starts; ? stands for any byte
	header     func(io.Reader) (image.Config, error)
	decode     func(io.Reader) (image.Image, error)
	exif       func(file []byte) []byte
	freePixels int64 // allowed beyond pixelsPerByte
	videoRange bool  // a luma plane runs from 16 to 235
}

var formats = []format{
	{name: "JPEG", signatures: []string{"\xff\xd8"}, header: jpeg.DecodeConfig, decode: jpeg.Decode, exif: jpegExif},
	{name: "PNG", signatures: []string{"\x89PNG"}, header: png.DecodeConfig, decode: png.Decode, exif: pngExif, freePixels: blankPage},
	{name: "WebP", signatures: []string{"RIFF????WEBP"}, header: webp.DecodeConfig, decode: webp.Decode, exif: webpExif, freePixels: blankPage, videoRange: true},
	{name: "TIFF", signatures: []string{"II*\x00", "MM\x00*"}, header: tiff.DecodeConfig, decode: tiff.Decode, exif: tiffExif, freePixels: blankPage},
	{name: "BMP", signatures: []string{"BM????\x00\x00\x00\x00"}, header: bmp.DecodeConfig, decode: bmp.Decode, exif: noExif},
	{name: "PNM", signatures: []string{"P1", "P2", "P3", "P4", "P5", "P6"}, header: pnmHeader, decode: decodePNM, exif: noExif},
}

// Sniff reports whether data starts like a file in one of the formats that Decode reads.
func Sniff(data []byte) bool {
	_, err := formatOf(data)
	return err == nil
}

func formatOf(data []byte) (format, error) {
	if len(data) == 0 {
		return format{}, errors.New("the file is empty")
	}
	var names []string
	for _, f := range formats {
		if slices.ContainsFunc(f.signatures, func(s string) bool { return startsWith(data, s) }) {
			return f, nil
		}
		names = append(names, f.name)
	}
	return format{}, fmt.Errorf("not a picture in a known format (%s)", strings.Join(names, ", "))
}

func startsWith(data []byte, signature string) bool {
	for i := range len(signature) {
		if i == len(data) || signature[i] != '?' && signature[i] != data[i] {
			return false
		}
	}
	return true
}

// read decodes a file once its header has passed the limits.
func (f format) read(data []byte) (img image.Image, err error) {
	defer func() {
		// One damaged file must not end a run over thousands.
		if cause := recover(); cause != nil {
			err = f.unreadable(fmt.Errorf("%v", cause))
		}
	}()
	header, err := f.header(bytes.NewReader(data))
	if err != nil {
		return nil, f.unreadable(err)
	}
	if err := f.checkSize(header.Width, header.Height, len(data)); err != nil {
		return nil, err
	}
	img, err = f.decode(bytes.NewReader(data))
	if err != nil {
		return nil, f.unreadable(err)
	}
	if img.Bounds().Empty() {
		return nil, f.unreadable(errors.New("it holds no pixels"))
	}
	return img, nil
}

func (f format) checkSize(width, height, fileBytes int) error {
	var problem string
	switch pixels := int64(width) * int64(height); {
	case width < 1 || height < 1:
		problem = "which is no picture"
	case max(width, height) > MaxLength:
		problem = fmt.Sprintf("above the limit of %d a side", MaxLength)
	case pixels > MaxPixels:
		problem = fmt.Sprintf("above the limit of %d megapixels", MaxPixels/1_000_000)
	case pixels > f.freePixels+pixelsPerByte*int64(fileBytes):
		problem = fmt.Sprintf("too many for a file of %d bytes", fileBytes)
	default:
		return nil
	}
	return fmt.Errorf("the %s header claims %d × %d pixels, %s", f.name, width, height, problem)
}

func (f format) unreadable(cause error) error {
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) || errors.Is(cause, jpeg.FormatError("short Huffman data")) ||
		errors.Is(cause, png.FormatError("not enough pixel data")) {
		return fmt.Errorf("the %s data is cut short", f.name)
	}
	line, _, _ := strings.Cut(cause.Error(), "\n")
	return fmt.Errorf("unreadable %s: %.200s", f.name, line)
}
