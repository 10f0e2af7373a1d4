package main

import "fmt"

const turn = 256

// The scratch of four samples: the offsets of the pixels above and below on the left, and the fractions of a pixel
// beyond those. A sample outside the plane has the first pixel's offsets and NaN for its fraction across.
const (
	placeUpper = vectorBytes * iota
	placeLower
	placeFractions
	placeBytes = 4 * vectorBytes
)

// resample makes two passes, since one would be a chain of dependent steps too long for the processor to overlap.
func resample() {
	routine("resampleNEON", func() {
		src := argument("src")
		scope(func() { locate(src, argument("frame")) })
		dst, places, pix := floats.in("dst"), base("scratch"), fetch("MOVD", src.field("Plane_Pix"))
		sweep(length("dst"), wholeFours, []array{dst}, func(s step) {
			fractions := loadRun(places, placeFractions, 2)
			between := func(a, b, fraction vector) vector { return fmla(a, fsub(b, b, a), fraction) }
			along := func(offsets int) vector {
				sides := transposeHalf(several(lanes, func(i int) vector {
					return loadAs("FMOVD", pix.plus(fetch("MOVWU", places.at(offsets+4*i)), 2).at(0))
				}), 0)
				return between(sides[0], sides[1], fractions[0])
			}
			s.write(between(along(placeUpper), along(placeLower), fractions[1]), dst)
			advance(places, placeBytes)
		})
	})
}

func locate(src, frame register) {
	us, vs, places, nought, one := floats.in("us"), floats.in("vs"), base("scratch"), zero(fresh()), integer(1)
	last := func(size string) vector {
		v := broadcast(src.field(size))
		return scvtf(v, sub(v, v, one))
	}
	right, bottom := last("Plane_Width"), last("Plane_Height")
	stride, rowMask := broadcast(src.field("Plane_Stride")), broadcast(src.field("Plane_RowMask"))
	centreX, centreY := broadcast(frame.field("Frame_X")), broadcast(frame.field("Frame_Y"))
	stepX, stepY := broadcast(frame.field("Frame_StepX")), broadcast(frame.field("Frame_StepY"))
	sweep(length("dst"), wholeFours, []array{us, vs}, func(s step) {
		u, v := s.read(us), s.read(vs)
		x := fmls(fmla(move(fresh(), centreX), u, stepX), v, stepY)
		y := fmla(fmla(move(fresh(), centreY), u, stepY), v, stepX)
		inside := and(u, fcmgt(u, right, x), fcmgt(v, bottom, y))
		and(inside, inside, fcmge(v, fmin(v, x, y), nought))
		// split leaves the fraction.
		split := func(place vector) (whole vector) {
			whole = fcvtzs(fresh(), and(place, place, inside))
			fsub(place, place, scvtf(fresh(), whole))
			return whole
		}
		column, row := split(x), split(y)
		offsets := func(row vector) vector { return mla(move(fresh(), column), and(fresh(), row, rowMask), stride) }
		storeRun([]vector{offsets(row), offsets(add(fresh(), row, one)), orn(x, x, inside), y}, places, 0)
		advance(places, placeBytes)
	})
}

// polar takes the arctangent in the first octant and reflects it into place.
func polar() {
	routine("polarNEON", func() {
		magnitudes, angles, above, side := floats.in("magnitudes"), floats.in("angles"), floats.in("patch"), argument("side")
		level, below := floats.from(above.cursor.plus(side, 2)), floats.from(above.cursor.plus(side, 3))
		terms := several(3, func(i int) vector { return broadcast(memory(fmt.Sprintf("·atanTerms+%d(SB)", 4*i))) })
		nought, quarter, half, wrap := zero(fresh()), float(turn/4), float(turn/2), integer(turn-1)
		sweep(length("magnitudes"), wholeFours, []array{magnitudes, angles, above, level, below}, func(s step) {
			dx := fsub(fresh(), load(level.cursor.at(8)), load(level.cursor.at(0)))
			dy := fsub(fresh(), load(below.cursor.at(4)), load(above.cursor.at(4)))
			squared := fmla(fmul(fresh(), dx, dx), dy, dy)
			s.write(fsqrt(squared, fmaxnm(squared, squared, nought)), magnitudes)

			ax, ay := fabs(fresh(), dx), fabs(fresh(), dy)
			tangent := fdiv(fresh(), fmin(fresh(), ax, ay), fmax(fresh(), ax, ay))
			square := fmul(fresh(), tangent, tangent)
			series := fmla(move(fresh(), terms[1]), square, terms[2])
			angle := fmul(tangent, tangent, fmla(move(fresh(), terms[0]), square, series))
			reflect := func(where, sum vector) { bit(angle, fsub(fresh(), sum, angle), where) }
			reflect(fcmgt(ay, ay, ax), quarter)
			reflect(fcmgt(dx, nought, dx), half)
			reflect(fcmgt(dy, nought, dy), nought)
			s.write(and(angle, fcvtns(angle, angle), wrap), angles)
		})
	})
}
