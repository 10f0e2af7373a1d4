package picture

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"image"
	"io"
)

// Digest decodes a file in full, and gives the SHA-256 of all its pixels, in colour, and of the way that they are to be
// turned. So files that differ only in other metadata or in a lossless format have the same. Calls may overlap.
func Digest(data []byte) (sum [sha256.Size]byte, err error) {
	p, err := open(data, need{colour: true})
	if err != nil {
		return sum, err
	}
	if isNarrowedPNM(data) {
		return sha256.Sum256(data), nil
	}
	hash := sha256.New()
	fmt.Fprintln(hash, p.Bounds().Size(), p.orientation, p.videoRange)
	if r, isReduced := p.Image.(reduced); isReduced {
		writePlanes(hash, append([]*image.Gray{r.Gray}, r.chroma...))
	} else {
		writePixels(hash, p.Image)
	}
	return [sha256.Size]byte(hash.Sum(nil)), nil
}

func writePlanes(hash io.Writer, planes []*image.Gray) {
	for _, plane := range planes {
		fmt.Fprintln(hash, plane.Rect.Size())
		_, _ = hash.Write(plane.Pix) // a hash cannot fail
	}
}

func writePixels(hash io.Writer, img image.Image) {
	bounds := img.Bounds()
	var row []byte
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		row = row[:0]
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			r, g, b, a := img.At(x, y).RGBA()
			row = binary.LittleEndian.AppendUint64(row, uint64(r)|uint64(g)<<16|uint64(b)<<32|uint64(a)<<48)
		}
		_, _ = hash.Write(row)
	}
}
