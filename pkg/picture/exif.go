package picture

import (
	"bytes"
	"encoding/binary"
)

const exifPrefix = "Exif\x00\x00"

// orientationIn reads the orientation tag of an EXIF block. Like a viewer, it takes a damaged block to mean upright.
func orientationIn(exif []byte) orientation {
	const tag, entryBytes = 0x0112, 12
	exif = bytes.TrimPrefix(exif, []byte(exifPrefix))
	if len(exif) < 8 {
		return orientation{}
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	_, directory := split(exif, int64(order.Uint32(exif[4:])))
	if len(directory) < 2 {
		return orientation{}
	}
	entries, _ := split(directory[2:], entryBytes*int64(order.Uint16(directory)))
	for ; len(entries) >= entryBytes; entries = entries[entryBytes:] {
		if value := int(order.Uint16(entries[8:])); order.Uint16(entries) == tag && value < len(orientations) {
			return orientations[value]
		}
	}
	return orientation{}
}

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
