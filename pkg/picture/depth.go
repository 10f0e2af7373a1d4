package picture

import (
	"encoding/binary"
	"image"
	"math/bits"
)

// depthGauge finds how many bits the samples of a 16-bit file use. Instruments store 10, 12 or 14 bits there unscaled,
// which would come out all but black.
type depthGauge struct {
	used   uint16
	uneven bool // some sample is not a byte twice over, as 8 bits scaled to 16 are
	// Samples of 0xffff are counted apart, as a few may mark hot or missing pixels at any depth.
	saturated, others int
}

func (g *depthGauge) add(sample uint16) {
	if sample == 0xffff {
		g.saturated++
		return
	}
	g.others++
	g.used |= sample
	g.uneven = g.uneven || sample>>8 != sample&0xff
}

// depth is 8, 10, 12, 14 or 16.
func (g *depthGauge) depth() int {
	const rare = 1000
	if !g.uneven || g.saturated > g.others/rare {
		return 16
	}
	return max(8, (bits.Len16(g.used)+1)&^1)
}

// fillDepth scales the samples of a 16-bit picture, in place, from the bits that they use to all 16.
func fillDepth(img image.Image) {
	var pix []uint8
	hasAlpha := true
	switch m := img.(type) {
	case *image.Gray16:
		pix, hasAlpha = m.Pix, false
	case *image.RGBA64:
		pix = m.Pix
	case *image.NRGBA64:
		pix = m.Pix
	}
	var gauge depthGauge
	for i := 0; i < len(pix); i += 2 {
		sample := binary.BigEndian.Uint16(pix[i:])
		isOpaqueAlpha := hasAlpha && i%8 == 6 && sample == 0xffff
		if !isOpaqueAlpha {
			gauge.add(sample)
		}
	}
	spare := 16 - gauge.depth()
	for i := 0; spare > 0 && i < len(pix); i += 2 {
		sample := binary.BigEndian.Uint16(pix[i:])
		binary.BigEndian.PutUint16(pix[i:], sample<<spare|sample>>(16-2*spare)) // white stays white
	}
}
