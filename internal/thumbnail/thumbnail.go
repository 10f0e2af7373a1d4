// Package thumbnail makes the small pictures that stand for photos in results and reports, and carries them in tables.
package thumbnail

import (
	"bytes"
	"fmt"
	"image/jpeg"

	"gossipdex/pkg/picture"
)

const (
	// Side is the longer side of a thumbnail, in pixels, unless the photo is smaller.
	Side = 192
	// MaxBytes bounds a thumbnail's JPEG. Even one of noise stays well below.
	MaxBytes = 64 << 10
	// MaxPhotoBytes is the largest file that is worth reading for a thumbnail.
	MaxPhotoBytes = 1 << 30

	quality = 75
)

// Thumbnail is a small upright copy of a photo, without its metadata. The zero value stands for none.
type Thumbnail struct {
	JPEG []byte `json:"jpeg"`
	// Width and Height are those of the upright original, in whose pixels keypoints are given.
	Width  int32 `json:"width"`
	Height int32 `json:"height"`
}

// Make shrinks the content of an image file. Calls may overlap.
func Make(photo []byte) (Thumbnail, error) {
	small, err := picture.Thumbnail(photo, Side)
	if err != nil {
		return Thumbnail{}, err
	}
	var out bytes.Buffer
	err = jpeg.Encode(&out, small.YCbCr, &jpeg.Options{Quality: quality})
	return Thumbnail{out.Bytes(), int32(small.OriginalWidth), int32(small.OriginalHeight)}, err
}

// Sanitised decodes a thumbnail that came from elsewhere and encodes it again, so that only its pixels
// are passed on. It refuses anything but a JPEG of a thumbnail's size.
func (t Thumbnail) Sanitised() (Thumbnail, error) {
	if len(t.JPEG) > MaxBytes {
		return Thumbnail{}, fmt.Errorf("%d bytes are too many for a thumbnail", len(t.JPEG))
	}
	header, err := jpeg.DecodeConfig(bytes.NewReader(t.JPEG))
	if err != nil {
		return Thumbnail{}, err
	}
	// Another release may make them somewhat larger.
	if max(header.Width, header.Height) > 4*Side || min(header.Width, header.Height) < 1 {
		return Thumbnail{}, fmt.Errorf("%d × %d pixels are no size for a thumbnail", header.Width, header.Height)
	}
	small, err := Make(t.JPEG)
	if err != nil {
		return Thumbnail{}, err
	}
	t.JPEG = small.JPEG
	return t, nil
}
