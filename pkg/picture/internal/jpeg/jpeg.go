// Package jpeg decodes a JPEG file straight to the size at which it is wanted.
//
// It reads the Huffman-coded sequential and progressive files of ITU-T T.81, at 8 bits a sample:
//
//  1. Split the file into segments, and those into a frame and its scans (segments.go, parse.go).
//  2. Decode the scans that the result depends on into each block's coefficients (scan.go, sequential.go, progressive.go).
//  3. Turn the coefficients into the mean of the area under each target pixel (shrink.go).
//
// Step 3 departs from other decoders, which reduce by whole eighths and leave the rest to a second filter. The inverse
// DCT and a mean are both linear, so it does them as one product, for any size. The result is that of shrinking the
// whole picture, except that samples are rounded and clamped only once, at the end.
package jpeg

import (
	"image"
	"slices"

	"gossipdex/pkg/kernel/isa"
)

// Unsupported names a valid kind of file that is not read.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }

// File is a JPEG file whose headers have been read.
type File struct {
	frame
	scans []scan
	// isRGB says that three components are red, green and blue.
	isRGB bool
	// unended is the file up to the end of its last scan, if no end marker vouches for that. Otherwise it is nil.
	unended []byte
	data    []byte
}

// HasLuma reports whether the first component is luma at full resolution, and any others are Cb and Cr.
func (f *File) HasLuma() bool {
	isYCbCr := len(f.components) == 3 && !f.isRGB
	return (len(f.components) == 1 || isYCbCr) && f.components[0].size == f.Size
}

// Decode gives the first component, or with colour all of them, averaged down to a size. Each covers the whole
// picture. None is enlarged, so chroma may come out smaller.
func (f *File) Decode(size image.Point, colour bool) ([]*image.Gray, error) {
	wanted := 1
	if colour {
		wanted = len(f.components)
	}
	return f.decode(size, wanted, kernelsFor(isa.Best()))
}

// ForLibrary gives the file as image/jpeg and its forks need it, with an end marker. It adds that if the scans are whole.
func (f *File) ForLibrary() ([]byte, error) {
	if f.components[0].size != f.Size { // the library would call it damaged
		return nil, Unsupported("a JPEG whose first component is coarser than another")
	}
	if slices.ContainsFunc(f.scans, f.restartsWithinUnits) {
		return nil, Unsupported("a JPEG with this layout of colours and restart markers")
	}
	if f.unended == nil {
		return f.data, nil
	}
	if _, err := f.decode(image.Point{}, 0, kernelsFor(isa.Best())); err != nil {
		return nil, err
	}
	return slices.Concat(f.unended, []byte{markerPrefix, endOfImage}), nil
}

// restartsWithinUnits reports whether a scan counts its restart interval in blocks, where the library counts groups of them.
func (f *File) restartsWithinUnits(s scan) bool {
	return s.interval > 0 && len(s.parts) == 1 && f.components[s.parts[0].component].sampling != image.Pt(1, 1)
}

// decode gives the first few components.
func (f *File) decode(size image.Point, wanted int, k *kernels) ([]*image.Gray, error) {
	d := decoder{File: f, kernels: k, planes: make([]plane, len(f.components))}
	for i, c := range f.components[:wanted] {
		d.planes[i].shrinker = newShrinker(c, size, k)
	}
	for i := range f.scans {
		if !d.needs(&f.scans[i]) {
			continue
		}
		if err := d.decodeScan(&f.scans[i]); err != nil {
			return nil, err
		}
	}
	// Almost any bytes decode as pixels, so those left over are the only sign that a file was cut and something else follows.
	if f.unended != nil && !d.bits.hasOnlyPadding() {
		return nil, errCutShort
	}
	pictures := make([]*image.Gray, wanted)
	for i := range pictures {
		pictures[i] = d.planes[i].finish()
	}
	return pictures, nil
}
