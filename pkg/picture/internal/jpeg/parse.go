package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	library "image/jpeg"
	"math"
	"slices"
	"sync"
)

// mostScans bounds the time that a file can take, as a scan of a few bytes may visit every block. Encoders write about ten,
// and libjpeg's tools take no script of more than this.
const mostScans = 100

// scan is a pass over some components, for a band of their coefficients.
type scan struct {
	parts []scanPart
	// first and last are the band's ends, in zigzag order.
	first, last uint
	// shift is the lowest bit that the scan gives, and the only one if it refines earlier scans.
	shift   uint
	refines bool
	// interval is the minimum coded units between restart markers, or 0.
	interval int
	data     []byte
}

type scanPart struct {
	component int
	dc, ac    huffmanSpec
}

// huffmanSlots has the tables for DC and for AC coefficients.
type huffmanSlots [2][tableSlots]huffmanSpec

// standardTables are those of annex K, which webcams' frames use without stating them. The library's encoder states them.
var standardTables = sync.OnceValue(func() huffmanSlots {
	var file bytes.Buffer
	_ = library.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // a buffer takes every write
	var p parser
	for s, err := range segments(file.Bytes()) {
		if err != nil || p.add(s) != nil {
			break
		}
	}
	return p.huffman
})

// parser holds what the segments so far have defined.
type parser struct {
	File
	steps    [tableSlots]*[area]uint16
	huffman  huffmanSlots
	interval int
	// finished has, for each component, the set of coefficients whose last bit has come.
	finished         [mostComponents]uint64
	isJFIF, adobeRGB bool
}

// Size reads no further than the frame header.
func Size(file []byte) (image.Point, error) {
	var p parser
	for s, err := range segments(file) {
		if err == nil {
			err = p.add(s)
		}
		if err != nil || p.components != nil {
			return p.Size, err
		}
	}
	return image.Point{}, errors.New("it has no frame")
}

// Parse reads a file's headers. Once the scans have given every bit of the picture, anything may follow.
func Parse(file []byte) (*File, error) {
	p := parser{File: File{data: file}, huffman: standardTables()}
	scansEnd := 0
	for s, err := range segments(file) {
		if p.isComplete() {
			if err != nil || !isRemark(s.marker) && !isDefinition(s.marker) {
				p.dropPadding(scansEnd)
				break
			}
			continue
		}
		if err == nil {
			err = p.add(s)
		}
		if err != nil {
			return nil, err
		}
		if s.marker == startOfScan {
			scansEnd = nextMarker(file, s.end)
			p.scans[len(p.scans)-1].data = file[s.end:scansEnd]
		}
	}
	if len(p.scans) == 0 || p.components[0].steps == nil || min(p.Size.X, p.Size.Y) == 0 {
		return nil, errors.New("it holds no pixels")
	}
	namedRGB := p.indexOf('R') == 0 && p.indexOf('G') == 1 && p.indexOf('B') == 2
	p.isRGB = !p.isJFIF && (p.adobeRGB || namedRGB)
	return &p.File, nil
}

func (p *parser) isComplete() bool {
	isPartial := func(set uint64) bool { return set != math.MaxUint64 }
	return len(p.scans) > 0 && !slices.ContainsFunc(p.finished[:len(p.components)], isPartial)
}

// dropPadding ends a file that lacks its end marker. Zeros would decode as pixels, and are what an interrupted copy
// leaves. Only one may belong to the scan.
func (p *parser) dropPadding(scansEnd int) {
	last := &p.scans[len(p.scans)-1]
	padding := max(0, len(last.data)-len(bytes.TrimRight(last.data, "\x00"))-1)
	last.data = last.data[:len(last.data)-padding]
	p.unended = p.data[:scansEnd-padding]
}

func isRemark(marker byte) bool { return app0 <= marker && marker <= app15 || marker == comment }

func isDefinition(marker byte) bool {
	return marker == huffmanTables || marker == quantisationTables || marker == restartInterval
}

func (p *parser) add(s segment) (err error) {
	const adobeTransformAt = 11
	switch m := s.marker; {
	case m == baselineFrame || m == extendedFrame || m == progressiveFrame:
		if p.components != nil {
			return errors.New("it has two frames")
		}
		p.frame, err = parseFrame(s)
	case m == huffmanTables:
		err = p.addHuffmanTables(s.body)
	case m == quantisationTables:
		err = p.addQuantisationTables(s.body)
	case m == startOfScan:
		err = p.addScan(s.body)
	case m == restartInterval && len(s.body) == 2:
		p.interval = int(binary.BigEndian.Uint16(s.body))
	case m == app0 && bytes.HasPrefix(s.body, []byte("JFIF\x00")):
		p.isJFIF = true
	case m == app14 && bytes.HasPrefix(s.body, []byte("Adobe")) && len(s.body) > adobeTransformAt:
		p.adobeRGB = s.body[adobeTransformAt] == 0
	case firstArithmetic <= m && m <= lastArithmetic:
		err = Unsupported("an arithmetic-coded JPEG")
	case progressiveFrame < m && m < firstArithmetic:
		err = Unsupported("a lossless or hierarchical JPEG")
	case !isRemark(m):
		err = fmt.Errorf("it has an unknown segment, of marker %#x", m)
	}
	return err
}

// addQuantisationTables follows section B.2.4.1.
func (p *parser) addQuantisationTables(body []byte) error {
	for len(body) > 0 {
		width, slot := 1+int(body[0]>>4), body[0]&15
		if width > 2 || slot >= tableSlots || len(body) <= width*area {
			return errors.New("a quantisation table is damaged")
		}
		steps := new([area]uint16)
		for i, b := range body[1:][:width*area] {
			steps[i/width] = steps[i/width]<<8 | uint16(b)
		}
		p.steps[slot] = steps
		body = body[1+width*area:]
	}
	return nil
}

// addHuffmanTables follows section B.2.4.2.
func (p *parser) addHuffmanTables(body []byte) error {
	for len(body) > 0 {
		class, slot := body[0]>>4, body[0]&15
		spec, ok := cutHuffmanSpec(body[1:])
		if !ok || class > 1 || slot >= tableSlots {
			return errors.New("a Huffman table is damaged")
		}
		p.huffman[class][slot] = spec
		body = body[1+len(spec):]
	}
	return nil
}

var errScanHeader = errors.New("a scan header is damaged")

// addScan follows section B.2.3.
func (p *parser) addScan(header []byte) error {
	if len(p.scans) == mostScans {
		return Unsupported(fmt.Sprintf("a JPEG of more than %d scans", mostScans))
	}
	if len(header) < 6 || len(header) != 4+2*int(header[0]) {
		return errScanHeader
	}
	selectors, band := header[1:len(header)-3], header[len(header)-3:]
	s := scan{last: area - 1, interval: p.interval}
	if p.progressive {
		earlierShift := uint(band[2] >> 4)
		s.first, s.last, s.shift, s.refines = uint(band[0]), uint(band[1]), uint(band[2]&15), earlierShift > 0
		isDC := s.first == 0 && s.last == 0
		isAC := 0 < s.first && s.first <= s.last && s.last < area && header[0] == 1
		if !isDC && !isAC || s.refines && earlierShift != s.shift+1 {
			return errScanHeader
		}
	}
	for selector := range slices.Chunk(selectors, 2) {
		if err := p.addPart(&s, p.indexOf(selector[0]), selector[1]>>4, selector[1]&15); err != nil {
			return err
		}
	}
	p.scans = append(p.scans, s)
	return nil
}

func (p *parser) addPart(s *scan, index int, dcSlot, acSlot byte) error {
	isSame := func(other scanPart) bool { return other.component == index }
	if index < 0 || max(dcSlot, acSlot) >= tableSlots || slices.ContainsFunc(s.parts, isSame) || !p.progressive && p.finished[index] != 0 {
		return errScanHeader
	}
	c := &p.components[index]
	if c.steps == nil {
		c.steps = p.steps[c.slot]
	}
	part := scanPart{component: index, dc: p.huffman[0][dcSlot], ac: p.huffman[1][acSlot]}
	if c.steps == nil || s.codesDC() && part.dc == nil || s.codesAC() && part.ac == nil {
		return errors.New("a scan needs a table that is missing")
	}
	if s.shift == 0 {
		p.finished[index] |= span(s.first, s.last)
	}
	s.parts = append(s.parts, part)
	return nil
}

func (s *scan) codesDC() bool { return s.first == 0 && !s.refines }
func (s *scan) codesAC() bool { return s.last > 0 }

// span is the set of the coefficients from first to last. first may be one beyond last.
func span(first, last uint) uint64 { return 2<<last - 1<<first }
