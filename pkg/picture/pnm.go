package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"strings"
)

// pnm reads the Netpbm formats P1 to P6. The library at hand mistakes a first pixel that looks like white space for part
// of the header.
type pnm struct {
	in                 *bytes.Reader
	text, bitmap, wide bool
	channels           int
	width, height, top int // top is the value of white
	gauge              depthGauge
	err                error // the first failure, after which every sample is 0
}

func openPNM(file []byte) *pnm {
	p := &pnm{in: bytes.NewReader(file), channels: 1, top: 1}
	p.next()
	kind := p.next()
	p.text = kind <= '3'
	p.bitmap = kind == '1' || kind == '4'
	if kind == '3' || kind == '6' {
		p.channels = 3
	}
	p.width = p.number(maxDigits)
	p.height = p.number(maxDigits)
	if !p.bitmap {
		p.top = p.number(maxDigits)
	}
	p.wide = p.top > 0xff
	if p.err == nil && (p.top < 1 || p.top > 0xffff) {
		p.err = errors.New("its maximum value is not between 1 and 65535")
	}
	return p
}

func pnmHeader(file []byte) (image.Config, error) {
	p := openPNM(file)
	return image.Config{Width: p.width, Height: p.height}, p.err
}

// isNarrowedPNM reports whether a file is a PNM whose colour or depth is lost in decoding it to grey bytes.
func isNarrowedPNM(file []byte) bool {
	if !bytes.HasPrefix(file, []byte("P")) { // no other format starts so
		return false
	}
	p := openPNM(file)
	return p.channels > 1 || p.wide
}

func decodePNM(file []byte) (image.Image, error) {
	p := openPNM(file)
	img, err := p.readPixels()
	depth := p.gauge.depth()
	if err != nil || p.top != 0xffff || depth == 16 {
		return img, err
	}
	p = openPNM(file)
	p.top = 1<<depth - 1
	return p.readPixels()
}

func (p *pnm) readPixels() (image.Image, error) {
	img := image.NewGray(image.Rect(0, 0, p.width, p.height))
	samples := make([]uint8, p.width*p.channels)
	for y := 0; y < p.height && p.err == nil; y++ {
		p.readRow(samples)
		row := img.Pix[y*p.width:][:p.width]
		if p.channels == 1 {
			copy(row, samples)
		} else {
			lumaOfRGB(row, samples, y)
		}
	}
	return img, p.err
}

// readRow scales samples to 255.
func (p *pnm) readRow(samples []uint8) {
	var bits uint8
	for i := range samples {
		var value int
		switch {
		case p.bitmap && p.text:
			value = 1 - min(p.number(1), 1)
		case p.bitmap:
			bits <<= 1
			if i%8 == 0 {
				bits = p.next()
			}
			value = 1 - int(bits>>7)
		case p.text:
			value = p.number(maxDigits)
		case p.wide:
			value = int(binary.BigEndian.Uint16([]byte{p.next(), p.next()}))
		default:
			value = int(p.next())
		}
		value = min(value, p.top)
		p.gauge.add(uint16(value))
		samples[i] = uint8((value*255 + p.top/2) / p.top)
	}
}

func (p *pnm) next() (b byte) {
	if p.err == nil {
		b, p.err = p.in.ReadByte()
	}
	return b
}

// maxDigits keeps a number within 32 bits.
const maxDigits = 9

// number skips white space and comments, then reads digits up to the limit, or up to and including one other byte.
func (p *pnm) number(limit int) (value int) {
	b := p.next()
	for comment := false; p.err == nil && (comment || strings.IndexByte(" \t\r\n\v\f#", b) >= 0); b = p.next() {
		comment = b == '#' || comment && b != '\n' && b != '\r'
	}
	if p.err == nil && !isDigit(b) {
		p.err = errors.New("a number is missing")
	}
	for ; isDigit(b); b, _ = p.in.ReadByte() { // the file may end with a digit
		value = 10*value + int(b-'0')
		limit--
		if limit == 0 {
			break
		}
	}
	return value
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
