package jpeg

import (
	"cmp"
	"image"
	"slices"
)

// decoder turns a file's scans into planes.
type decoder struct {
	*File
	*kernels
	planes []plane
	bits   bitReader
}

// coder decodes one component's blocks in one scan. The assembly knows the order of the fields up to predictor.
type coder struct {
	// places has each coefficient's distance from the start of its block, in zigzag order, and 0 beyond the last.
	places [256]uint32
	dc, ac *huffman
	pairs  *pairTable
	// predictor is the last DC coefficient.
	predictor int16
	// emptyBlocks is how many of the next blocks gain no coefficient.
	emptyBlocks uint
	*scan
	plane *plane
	// sampling is its blocks in a minimum coded unit of this scan.
	sampling image.Point
}

// slot is one of the blocks of a minimum coded unit, along a row of units.
type slot struct {
	*coder
	// row starts with that block of the first unit, and step leads to the next unit's.
	row  []int16
	step int
}

// needs reports whether a scan has to be decoded. In a file without its end marker, nothing else shows that it is whole.
func (d *decoder) needs(s *scan) bool {
	return d.unended != nil || slices.ContainsFunc(s.parts, func(part scanPart) bool {
		target := d.planes[part.component].shrinker
		return target != nil && (s.first == 0 || target.needsAC())
	})
}

func (d *decoder) decodeScan(s *scan) error {
	mcus := d.mcus
	if len(s.parts) == 1 {
		mcus = d.components[s.parts[0].component].blocks()
	}
	interval := cmp.Or(s.interval, mcus.X*mcus.Y)
	coders := d.codersFor(s)
	var slots []slot
	d.bits.start(s.data)
	for y := range mcus.Y {
		slots = appendSlots(slots[:0], coders, y)
		for x := 0; x < mcus.X; {
			done := y*mcus.X + x
			if done > 0 && done%interval == 0 {
				if err := d.restart(coders, done/interval-1); err != nil {
					return err
				}
			}
			d.bits.prepare()
			end := min(mcus.X, x+interval-done%interval)
			if d.progressive {
				x = decodeProgressive(&d.bits, slots, y, x, end)
			} else {
				x = d.sequential(&d.bits, slots, x, end)
			}
			if err := d.bits.check(); err != nil {
				return err
			}
		}
		if !d.progressive {
			for _, c := range coders {
				c.plane.flush((y + 1) * c.sampling.Y)
			}
		}
	}
	return nil
}

func appendSlots(slots []slot, coders []*coder, mcuRow int) []slot {
	for _, c := range coders {
		for y := range c.sampling.Y {
			for x := range c.sampling.X {
				slots = append(slots, slot{c, c.plane.row(mcuRow*c.sampling.Y + y)[x*side:], c.sampling.X * side})
			}
		}
	}
	return slots
}

func (d *decoder) restart(coders []*coder, earlier int) error {
	for _, c := range coders {
		c.predictor, c.emptyBlocks = 0, 0
	}
	return d.bits.restart(earlier)
}

func (d *decoder) codersFor(s *scan) (coders []*coder) {
	for i, part := range s.parts {
		c := &coder{scan: s, plane: &d.planes[part.component], sampling: d.components[part.component].sampling}
		c.plane.allocate(&d.frame, c.sampling)
		if len(s.parts) == 1 {
			c.sampling = image.Pt(1, 1)
		}
		c.places = placesFor(c.plane.stride)
		if s.codesDC() {
			c.dc = newHuffman(part.dc)
		}
		switch {
		case !s.codesAC():
		case d.progressive:
			c.ac = newHuffman(part.ac)
		case i > 0 && slices.Equal(part.ac, s.parts[i-1].ac): // as for Cb and Cr
			c.ac, c.pairs = coders[i-1].ac, coders[i-1].pairs
		default:
			c.ac = newHuffman(part.ac)
			c.pairs = newPairTable(c.ac)
		}
		coders = append(coders, c)
	}
	return coders
}

func placesFor(stride int) (places [256]uint32) {
	for k, place := range zigzag {
		places[k] = uint32(int(place/side)*stride + int(place%side))
	}
	return places
}
