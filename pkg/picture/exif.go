package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/bep/imagemeta"

	"gossipdex/pkg/picture/internal/jpeg"
)

const exifPrefix = "Exif\x00\x00"

// exifOrientation reads the orientation tag of an EXIF block, or of a TIFF file, which is laid out alike.
// Like a viewer, it takes a damaged block to mean upright.
func exifOrientation(exif []byte) (found orientation) {
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:               bytes.NewReader(bytes.TrimPrefix(exif, []byte(exifPrefix))),
		ImageFormat:     imagemeta.TIFF,
		Sources:         imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && tag.Tag == "Orientation" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			found = orientations[fmt.Sprint(tag.Value)] // some writers use another type of integer
			return imagemeta.ErrStopWalking
		},
	})
	return found
}

// The functions below find the block. The library's own search misses it after padding in a JPEG file,
// and in a PNG or WebP file whose writer kept the prefix.

func jpegOrientation(file []byte) orientation { return exifOrientation(jpeg.Exif(file)) }

func pngOrientation(file []byte) orientation { return exifOrientation(findPNGChunk(file, "eXIf")) }

// findPNGChunk gives the file from the body of the first chunk of a kind, or nil.
func findPNGChunk(file []byte, kind string) []byte {
	const signatureBytes, checksumBytes = 8, 4
	for _, rest := split(file, signatureBytes); len(rest) >= 8; {
		if string(rest[4:8]) == kind {
			return rest[8:]
		}
		_, rest = split(rest[8:], int64(binary.BigEndian.Uint32(rest))+checksumBytes)
	}
	return nil
}

func webpOrientation(file []byte) orientation {
	for rest := file[12:]; len(rest) >= 8; {
		if string(rest[:4]) == "EXIF" {
			return exifOrientation(rest[8:])
		}
		length := int64(binary.LittleEndian.Uint32(rest[4:]))
		_, rest = split(rest[8:], length+length%2)
	}
	return orientation{}
}

func alwaysUpright([]byte) orientation { return orientation{} }

// split cuts data after n bytes, or at the nearer end.
func split(data []byte, n int64) (head, rest []byte) {
	n = max(0, min(n, int64(len(data))))
	return data[:n], data[n:]
}
