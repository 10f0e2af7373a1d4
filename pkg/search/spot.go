package search

import "math"

// Spot is a Place in four bytes. X and Y are steps of a grid, Scale is quarters of an octave above a
// sixteenth of one step, and Angle is 64ths of a turn.
type Spot struct{ X, Y, Scale, Angle uint8 }

const (
	angleBits   = 6
	angleSteps  = 1 << angleBits
	scaleSteps  = 4 // an octave
	scaleOffset = 4 * scaleSteps
	// maxPixels bounds a place far beyond any picture, so that no square of a distance overflows.
	maxPixels = 1 << 24
	maxUnit   = maxPixels / 128
)

// IsValid reports whether a place can lie in a picture.
func (p Place) IsValid() bool {
	isInside := func(v float32) bool { return v >= -1 && v <= maxPixels }
	return isInside(p.X) && isInside(p.Y) && isInside(p.Scale) && p.Scale > 0 && math.Abs(float64(p.Angle)) <= 4*math.Pi
}

// ToSpots puts valid places on the finest grid that holds them all, and gives its step in pixels.
func ToSpots(places []Place) (spots []Spot, unit float32) {
	extent := float32(1)
	for _, p := range places {
		extent = max(extent, p.X, p.Y)
	}
	unit = extent / math.MaxUint8
	toByte := func(v float64) uint8 { return uint8(min(max(math.Round(v), 0), math.MaxUint8)) }
	spots = make([]Spot, len(places))
	for i, p := range places {
		spots[i] = Spot{
			X:     toByte(float64(p.X / unit)),
			Y:     toByte(float64(p.Y / unit)),
			Scale: toByte(scaleOffset + scaleSteps*math.Log2(float64(p.Scale/unit))),
			Angle: uint8(int(math.Round(float64(p.Angle)*angleSteps/(2*math.Pi))) & (angleSteps - 1)),
		}
	}
	return spots, unit
}

func (s Spot) place(unit float32) Place {
	scale := math.Exp2((float64(s.Scale) - scaleOffset) / scaleSteps)
	return Place{unit * float32(s.X), unit * float32(s.Y), unit * float32(scale), float32(s.Angle) * (2 * math.Pi / angleSteps)}
}
