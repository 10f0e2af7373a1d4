package columns

import (
	"iter"
	"math"
	"slices"
)

// histogram sums up numbers of unknown size, by their sign and by powers of two. Each adds at most length 1:
// to its bin's count, and to where the bin's squares lie. So the noise in a bin is only as large as its numbers.
type histogram []float64

const (
	// The bins reach from 2^-octaves to 2^octaves on each side of a middle one, which is for 0.
	octaves       = 100
	middle        = 2 * octaves
	bins          = 2*middle + 1
	histogramSize = 2 * bins

	// The squares of these add up to 1.
	countWeight, squareWeight = 0.8, 0.6
	// In units of the largest, a bin's squares lie this far on either side of their midpoint.
	midSquare, halfWidth = 0.625, 0.375
)

// add counts the numbers' differences from a centre.
func (h histogram) add(numbers iter.Seq[float64], centre float64) {
	for x := range numbers {
		fraction, exponent := math.Frexp(min(math.Abs(x-centre), math.Ldexp(0.999, octaves)))
		step := max(0, exponent+octaves)
		if fraction == 0 || step == 0 {
			h[middle] += countWeight
			continue
		}
		bin := middle + step
		if x < centre {
			bin = middle - step
		}
		h[bin] += countWeight
		h[bins+bin] += squareWeight * (fraction*fraction - midSquare) / halfWidth
	}
}

// summary is about the centre, and leaves out numbers that are too few to show.
type summary struct{ count, mean, meanSquare, low, high float64 }

// summary takes the deviation of the noise in each sum.
func (h histogram) summary(noise float64) (s summary) {
	marks := h.marks(noise)
	for bin, held := range h[:bins] {
		if held <= marks[bin] {
			continue
		}
		count, value := held/countWeight, h.typical(bin)
		if s.count == 0 {
			s.low = value
		}
		s.high = value
		s.count += count
		s.mean += count * value
		s.meanSquare += count * value * value
	}
	if s.count > 0 {
		s.mean /= s.count
		s.meanSquare /= s.count
	}
	return s
}

// marks has what each bin must hold to count. Noise alone passes the highest once in a billion bins. Beside a bin
// that does, less will do: least on the way to the middle, where a bin of mere noise hardly moves the spread.
func (h histogram) marks(noise float64) []float64 {
	const certain, outward, inward, perOctave = 6, 3.5, 2, 0.5
	marks := slices.Repeat([]float64{certain * noise}, bins)
	for sure, held := range h[:bins] {
		if held <= certain*noise || sure == middle {
			continue
		}
		for bin := range marks {
			farther := float64(stepOf(bin) - stepOf(sure))
			mark := outward + perOctave*farther
			if farther < 0 {
				mark = inward - perOctave*farther
			}
			marks[bin] = min(marks[bin], mark*noise)
		}
	}
	return marks
}

// stepOf is how many bins one lies from the middle.
func stepOf(bin int) int { return max(bin-middle, middle-bin) }

// typical is the root mean square of a bin's numbers, with their sign.
func (h histogram) typical(bin int) float64 {
	if bin == middle {
		return 0
	}
	place := (h[bins+bin] / squareWeight) / (h[bin] / countWeight)
	fraction := math.Sqrt(midSquare + halfWidth*min(max(place, -1), 1))
	return math.Copysign(math.Ldexp(fraction, stepOf(bin)-octaves), float64(bin-middle))
}
