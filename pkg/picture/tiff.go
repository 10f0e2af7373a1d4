package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"

	"golang.org/x/image/tiff"
)

// tiffHeader refuses camera raw, which is laid out as a TIFF file whose first picture is a mere preview.
func tiffHeader(file []byte) (image.Config, error) {
	const subfileType, compression, subdirectories, dngVersion = 254, 259, 330, 50706
	const reduced, oldJPEG, newJPEG = 1, 6, 7
	tags, _ := firstDirectory(file)
	switch {
	case tags[dngVersion] != 0 || tags[subfileType] == reduced && tags[subdirectories] != 0:
		return image.Config{}, ErrCameraRaw
	case tags[compression] == oldJPEG || tags[compression] == newJPEG:
		return image.Config{}, unsupported("a TIFF with JPEG compression")
	}
	header, err := tiff.DecodeConfig(bytes.NewReader(file))
	if errors.Is(err, tiff.UnsupportedError("sample format")) {
		return image.Config{}, unsupported("a TIFF of signed or floating-point samples")
	}
	return header, err
}

// firstDirectory gives each tag's value or offset, and whether no other directory follows. Neither library shows
// that, or whether there are subdirectories.
func firstDirectory(file []byte) (tags map[uint16]uint32, isLast bool) {
	const entryBytes, typeShort = 12, 3
	if len(file) < 8 {
		return nil, true
	}
	var order binary.ByteOrder = binary.LittleEndian
	if file[0] == 'M' {
		order = binary.BigEndian
	}
	_, directory := split(file, int64(order.Uint32(file[4:])))
	if len(directory) < 2 {
		return nil, true
	}
	tags = map[uint16]uint32{}
	entries, next := split(directory[2:], entryBytes*int64(order.Uint16(directory)))
	for ; len(entries) >= entryBytes; entries = entries[entryBytes:] {
		value := order.Uint32(entries[8:])
		if order.Uint16(entries[2:]) == typeShort {
			value = uint32(order.Uint16(entries[8:]))
		}
		tags[order.Uint16(entries)] = value
	}
	return tags, len(next) < 4 || order.Uint32(next) == 0
}

func decodeTIFF(file []byte) (image.Image, error) {
	img, err := tiff.Decode(bytes.NewReader(file))
	fillDepth(img)
	return img, err
}
