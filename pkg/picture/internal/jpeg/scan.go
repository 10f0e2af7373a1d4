package jpeg

import (
	"image"
	"slices"
)

// decoder turns a file's scans into planes.
type decoder struct {
	*File
	planes []plane
	bits   bitReader
	coders [mostComponents]*coder
}

// coder decodes one component's blocks in one scan.
type coder struct {
	pairs  pairTable
	dc, ac huffman
	// places has each coefficient's distance from the start of its block, in zigzag order, and 0 beyond the last.
	places [256]uint32
	*scan
	bits  *bitReader
	plane *plane
	// sampling is its blocks in a minimum coded unit of this scan.
	sampling image.Point
	// predictor is the last DC coefficient.
	predictor int16
	// emptyBlocks is how many of the next blocks gain no coefficient.
	emptyBlocks uint
}

// needs reports whether a scan has to be decoded. In a file without its end marker, nothing else shows that it is whole.
func (d *decoder) needs(s *scan) bool {
	return d.unended != nil || slices.ContainsFunc(s.parts, func(part scanPart) bool {
		target := d.planes[part.component].shrinker
		return target != nil && (s.first == 0 || target.needsAC())
	})
}

func (d *decoder) decodeScan(s *scan) error {
	if !d.needs(s) {
		return nil
	}
	mcus := d.mcus
	if len(s.parts) == 1 {
		mcus = d.components[s.parts[0].component].blocks()
	}
	coders := d.codersFor(s)
	d.bits.start(s.data)
	restarts, untilRestart := 0, s.interval
	for y := range mcus.Y {
		for x := range mcus.X {
			if s.interval > 0 && untilRestart == 0 {
				if err := d.restart(coders, restarts); err != nil {
					return err
				}
				restarts, untilRestart = restarts+1, s.interval
			}
			untilRestart--
			for _, c := range coders {
				d.decodeBlocks(c, x, y)
			}
			if err := d.bits.check(); err != nil {
				return err
			}
		}
		for _, c := range coders {
			if !d.progressive {
				c.plane.flush((y + 1) * c.sampling.Y)
			}
		}
	}
	return nil
}

func (d *decoder) restart(coders []*coder, earlier int) error {
	for _, c := range coders {
		c.predictor, c.emptyBlocks = 0, 0
	}
	return d.bits.restart(earlier)
}

// decodeBlocks decodes a component's part of a minimum coded unit.
func (d *decoder) decodeBlocks(c *coder, mcuX, mcuY int) {
	for y := mcuY * c.sampling.Y; y < (mcuY+1)*c.sampling.Y; y++ {
		row := c.plane.row(y)
		for x := mcuX * c.sampling.X; x < (mcuX+1)*c.sampling.X; x++ {
			d.bits.prepare()
			block := row[x*side:]
			switch {
			case !d.progressive:
				c.sequentialBlock(block)
			case c.codesDC():
				c.firstDC(block)
			case !c.codesAC():
				c.refineDC(block)
			case !c.refines:
				c.firstAC(block, c.plane.nonzeroAt(x, y))
			default:
				c.refineAC(block, c.plane.nonzeroAt(x, y))
			}
		}
	}
}

func (d *decoder) codersFor(s *scan) []*coder {
	for i, part := range s.parts {
		if d.coders[i] == nil {
			d.coders[i] = new(coder)
		}
		c := d.coders[i]
		c.scan, c.bits, c.plane = s, &d.bits, &d.planes[part.component]
		c.predictor, c.emptyBlocks = 0, 0
		c.sampling = d.components[part.component].sampling
		held := times(d.mcus, c.sampling)
		if len(s.parts) == 1 {
			c.sampling = image.Pt(1, 1)
		}
		if !d.progressive {
			held.Y = c.sampling.Y
		}
		c.plane.allocate(held)
		for k, place := range zigzag {
			c.places[k] = uint32(int(place/side)*c.plane.stride + int(place%side))
		}
		if s.codesDC() {
			c.dc.build(part.dc)
		}
		if s.codesAC() {
			c.ac.build(part.ac)
		}
		if !d.progressive {
			c.pairs.build(&c.ac)
		}
	}
	return d.coders[:len(s.parts)]
}
