package picture

import (
	"image"
	"math"
)

// paletteSide is the number of bins along each axis of chroma.
const paletteSide = 8

// Palette is a picture's histogram of chroma, which exposure hardly changes. Each bin holds 255 times the root of
// its share, so that the inner product of two palettes says how much they overlap.
type Palette [paletteSide * paletteSide]uint8

// DecodeWithPalette is [Decode] that also tells the colours.
func DecodeWithPalette(data []byte, maxSide int) (Gray, Palette, error) {
	p, err := open(data, need{maxSide: maxSide, colour: true})
	if err != nil {
		return Gray{}, Palette{}, err
	}
	return p.grey(maxSide), p.palette(), nil
}

// IsGrey reports whether all of the chroma is in the four bins around grey, which allows for rounding.
func (p Palette) IsGrey() bool {
	const first = (paletteSide/2 - 1) * (paletteSide + 1)
	p[first], p[first+1], p[first+paletteSide], p[first+paletteSide+1] = 0, 0, 0, 0
	return p == Palette{}
}

func (p stored) palette() (palette Palette) {
	const samplesAcross = 40
	blue, red := sampleChroma(p.Image, image.Pt(samplesAcross, samplesAcross))
	// A sample is shared among its four nearest bins, so that no edge between them parts like colours.
	var shares [len(palette)]float64
	for i := range blue {
		row, down := chromaBin(blue[i])
		column, across := chromaBin(red[i])
		at := row*paletteSide + column
		shares[at] += (1 - down) * (1 - across)
		shares[at+1] += (1 - down) * across
		shares[at+paletteSide] += down * (1 - across)
		shares[at+paletteSide+1] += down * across
	}
	for i, share := range shares {
		palette[i] = uint8(math.Round(math.MaxUint8 * math.Sqrt(share/float64(len(blue)))))
	}
	return palette
}

// chromaBin gives the bin below a value, and how far it lies towards the next. Bins are narrow near grey, where most of a photo is.
func chromaBin(value uint8) (bin int, beyond float64) {
	const grey, vivid = 128, 64
	offset := float64(value) - grey
	place := (1 + math.Copysign(math.Sqrt(min(math.Abs(offset)/vivid, 1)), offset)) / 2 * (paletteSide - 1)
	bin = min(int(place), paletteSide-2)
	return bin, place - float64(bin)
}
