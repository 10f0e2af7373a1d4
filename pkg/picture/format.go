package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/png"
	"io"
	"slices"
	"strings"

	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"

	"gossipdex/pkg/picture/internal/jpeg"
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
	name        string
	signatures  []string // how a file starts; ? stands for any byte
	header      func(file []byte) (image.Config, error)
	decode      func(file []byte, n need) (image.Image, error)
	orientation func(file []byte) orientation
	freePixels  int64 // allowed beyond pixelsPerByte
	videoRange  bool  // a luma plane runs from 16 to 235
}

var formats = []format{
	{
		name: "JPEG", signatures: []string{"\xff\xd8"},
		header: jpegHeader, decode: decodeJPEG, orientation: jpegOrientation,
	}, {
		name: "PNG", signatures: []string{"\x89PNG"}, freePixels: blankPage,
		header: onBytes(png.DecodeConfig), decode: inFull(decodePNG), orientation: pngOrientation,
	}, {
		name: "HEIC", signatures: []string{"????ftyphei", "????ftyphev", "????ftypmif", "????ftypmsf1"}, freePixels: blankPage,
		header: heifHeader, decode: inFull(decodeHEIF), orientation: heifOrientation,
	}, {
		name: "AVIF", signatures: []string{"????ftypavi"}, freePixels: blankPage,
		header: heifHeader, decode: inFull(decodeHEIF), orientation: heifOrientation,
	}, {
		name: "WebP", signatures: []string{"RIFF????WEBP"}, freePixels: blankPage, videoRange: true,
		header: onBytes(webp.DecodeConfig), decode: inFull(onBytes(webp.Decode)), orientation: webpOrientation,
	}, {
		name: "GIF", signatures: []string{"GIF87a", "GIF89a"}, freePixels: blankPage,
		header: onBytes(gif.DecodeConfig), decode: inFull(decodeGIF), orientation: alwaysUpright,
	}, {
		name: "TIFF", signatures: []string{"II*\x00", "MM\x00*"}, freePixels: blankPage,
		header: tiffHeader, decode: inFull(decodeTIFF), orientation: exifOrientation,
	}, {
		name: "BMP", signatures: []string{"BM????\x00\x00\x00\x00"},
		header: onBytes(bmp.DecodeConfig), decode: inFull(decodeBMP), orientation: alwaysUpright,
	}, {
		name: "PNM", signatures: []string{"P1", "P2", "P3", "P4", "P5", "P6"},
		header: pnmHeader, decode: inFull(decodePNM), orientation: alwaysUpright,
	},
}

func onBytes[T any](read func(io.Reader) (T, error)) func([]byte) (T, error) {
	return func(file []byte) (T, error) { return read(bytes.NewReader(file)) }
}

// need is what a caller will use of a picture. A decoder may give more.
type need struct {
	maxSide int
	colour  bool
}

func inFull(decode func([]byte) (image.Image, error)) func([]byte, need) (image.Image, error) {
	return func(file []byte, _ need) (image.Image, error) { return decode(file) }
}

// unsupported is a valid kind of file that cannot be read.
type unsupported string

func (u unsupported) Error() string {
	return string(u) + " cannot be read; convert it to PNG or plain JPEG"
}

// ErrCameraRaw refuses a file of a sensor's values.
var ErrCameraRaw error = unsupported("camera raw")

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
func (f format) read(data []byte, n need) (img image.Image, err error) {
	defer func() {
		// One damaged file must not end a run over thousands.
		if cause := recover(); cause != nil {
			err = f.unreadable(fmt.Errorf("%v", cause))
		}
	}()
	header, err := f.header(data)
	if err != nil {
		return nil, f.unreadable(err)
	}
	if err := f.checkSize(header.Width, header.Height, len(data)); err != nil {
		return nil, err
	}
	img, err = f.decode(data, n)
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

// endedEarly has the words in which the decoders say that a file is cut short. Not all of them wrap io.EOF.
var endedEarly = []string{"EOF", "short Huffman data", "not enough pixel data", "not enough image data"}

func (f format) unreadable(cause error) error {
	if kind, ok := errors.AsType[jpeg.Unsupported](cause); ok {
		return unsupported(kind)
	}
	if errors.As(cause, new(unsupported)) {
		return cause
	}
	line, _, _ := strings.Cut(cause.Error(), "\n")
	if slices.ContainsFunc(endedEarly, func(words string) bool { return strings.HasSuffix(line, words) }) {
		return fmt.Errorf("the %s data is cut short", f.name)
	}
	return fmt.Errorf("unreadable %s: %.200s", f.name, line)
}
