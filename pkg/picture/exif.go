package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/bep/imagemeta"
)

const exifPrefix = "Exif\x00\x00"

// orientationIn reads the orientation tag of an EXIF block. Like a viewer, it takes a damaged block to mean upright.
func orientationIn(exif []byte) (found orientation) {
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

// The functions below find the block. The library's own search misses it after a JPEG's fill bytes,
// and in a PNG or WebP file whose writer kept the prefix.

func jpegExif(file []byte) []byte {
	const fill, app1, startOfScan = 0xff, 0xe1, 0xda
	for rest := file[2:]; len(rest) >= 4 && rest[0] == fill && rest[1] != startOfScan; {
		marker := rest[1]
		if marker == fill {
			rest = rest[1:]
			continue
		}
		var segment []byte
		segment, rest = split(rest[4:], int64(binary.BigEndian.Uint16(rest[2:]))-2)
		if marker == app1 && startsWith(segment, exifPrefix) {
			return segment
		}
	}
	return nil
}

func pngExif(file []byte) []byte {
	const checksumBytes = 4
	for rest := file[8:]; len(rest) >= 8; {
		if string(rest[4:8]) == "eXIf" {
			return rest[8:]
		}
		_, rest = split(rest[8:], int64(binary.BigEndian.Uint32(rest))+checksumBytes)
	}
	return nil
}

func webpExif(file []byte) []byte {
	for rest := file[12:]; len(rest) >= 8; {
		if string(rest[:4]) == "EXIF" {
			return rest[8:]
		}
		length := int64(binary.LittleEndian.Uint32(rest[4:]))
		_, rest = split(rest[8:], length+length%2)
	}
	return nil
}

// tiffExif returns the file, since an EXIF block is laid out as a TIFF file.
func tiffExif(file []byte) []byte { return file }

func noExif([]byte) []byte { return nil }

// split cuts data after n bytes, or at the nearer end.
func split(data []byte, n int64) (head, rest []byte) {
	n = max(0, min(n, int64(len(data))))
	return data[:n], data[n:]
}
