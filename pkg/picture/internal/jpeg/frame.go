package jpeg

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
)

const (
	// side is that of a block, and area its number of coefficients.
	side, area = 8, 64
	// mostComponents is as many as CMYK has.
	mostComponents = 4
	// mostSampling is as many blocks as a component has along a side of a minimum coded unit.
	mostSampling = 4
	// mostBlocks bounds those of a whole unit. The standard allows 10, but some encoders write more.
	mostBlocks = mostComponents * mostSampling * mostSampling
	// tableSlots is how many tables of each kind can be defined at a time.
	tableSlots = 4
)

// frame is what holds for all scans.
type frame struct {
	Size        image.Point
	progressive bool
	components  []component
	// mcus counts the minimum coded units of a scan that interleaves components.
	mcus image.Point
}

type component struct {
	id byte
	// sampling is its blocks in a minimum coded unit.
	sampling image.Point
	size     image.Point
	slot     byte
	// steps is the quantisation table that the slot held at its first scan, in zigzag order.
	steps *[area]uint16
}

func (c component) blocks() image.Point { return ceilDiv(c.size, image.Pt(side, side)) }

func ceilDiv(a, b image.Point) image.Point { return image.Pt((a.X+b.X-1)/b.X, (a.Y+b.Y-1)/b.Y) }

func times(a, b image.Point) image.Point { return image.Pt(a.X*b.X, a.Y*b.Y) }

// parseFrame follows section B.2.2.
func parseFrame(s segment) (frame, error) {
	const headerBytes, componentBytes = 6, 3
	if len(s.body) < headerBytes || len(s.body) != headerBytes+componentBytes*int(s.body[5]) {
		return frame{}, errors.New("the frame header has the wrong length")
	}
	bits, count := s.body[0], int(s.body[5])
	switch {
	case bits != 8:
		return frame{}, Unsupported(fmt.Sprintf("a %d-bit JPEG", bits))
	case count == 0 || count == 2 || count > mostComponents:
		return frame{}, Unsupported(fmt.Sprintf("a JPEG of %d components", count))
	}
	f := frame{
		Size:        image.Pt(int(binary.BigEndian.Uint16(s.body[3:])), int(binary.BigEndian.Uint16(s.body[1:]))),
		progressive: s.marker == progressiveFrame,
	}
	var most image.Point
	for i := range count {
		fields := s.body[headerBytes+componentBytes*i:]
		c := component{id: fields[0], sampling: image.Pt(int(fields[1]>>4), int(fields[1]&15)), slot: fields[2]}
		if !c.sampling.In(image.Rect(1, 1, mostSampling+1, mostSampling+1)) || c.slot >= tableSlots || f.indexOf(c.id) >= 0 {
			return frame{}, errors.New("the frame header has a bad component")
		}
		most = image.Pt(max(most.X, c.sampling.X), max(most.Y, c.sampling.Y))
		f.components = append(f.components, c)
	}
	for i, c := range f.components {
		f.components[i].size = ceilDiv(times(f.Size, c.sampling), most)
	}
	f.mcus = ceilDiv(f.Size, most.Mul(side))
	return f, nil
}

// indexOf gives the place of a component in the frame, or -1.
func (f *frame) indexOf(id byte) int {
	for i, c := range f.components {
		if c.id == id {
			return i
		}
	}
	return -1
}
