package picture

import "math"

// fit scales a size down to a longer side of maxSide, keeping at least one pixel each way.
func fit(width, height, maxSide int) (int, int) {
	longer := max(width, height)
	if maxSide <= 0 || longer <= maxSide {
		return width, height
	}
	scaled := func(side int) int { return max(1, int(math.Round(float64(side)*float64(maxSide)/float64(longer)))) }
	return scaled(width), scaled(height)
}

// whole is the weight of a source pixel that lies entirely inside a target pixel.
const whole = 256

// edges gives the target pixels' boundaries along one axis, in 1/whole of a source pixel.
func edges(from, to int) []int {
	at := make([]int, to+1)
	for i := range at {
		at[i] = int((int64(i)*int64(from)*whole + int64(to/2)) / int64(to))
	}
	return at
}

// shrink gives each target pixel the mean of the source area that it covers. It sums the source rows under a target row
// by their share in it, and then takes differences of the running total along that sum.
func shrink(source rows, fromWidth, fromHeight, width, height int) []uint8 {
	pix := make([]uint8, 0, width*height)
	if width == fromWidth && height == fromHeight {
		for y := range height {
			pix = append(pix, source(y)...)
		}
		return pix
	}
	xs := edges(fromWidth, width)
	ys := edges(fromHeight, height)
	perWidth := make([]float64, width)
	for x := range perWidth {
		perWidth[x] = 1 / float64(xs[x+1]-xs[x])
	}
	totals := make([]int64, fromWidth+2) // totals[x] is the weighted sum left of column x
	for y := range height {
		top, bottom := ys[y], ys[y+1]
		clear(totals)
		for row := top / whole; row*whole < bottom; row++ {
			addRunningTotal(totals[1:], source(row), int64(min(bottom, (row+1)*whole)-max(top, row*whole)))
		}
		perHeight := 1 / float64(bottom-top)
		var left int64
		for x, edge := range xs[1:] {
			column := uint(edge) / whole
			share := int64(uint(edge) % whole)
			right := totals[column]*(whole-share) + totals[column+1]*share
			pix = append(pix, uint8(float64(right-left)*perWidth[x]*perHeight+0.5))
			left = right
		}
	}
	return pix
}

func addRunningTotal(totals []int64, row []uint8, weight int64) {
	totals = totals[:len(row)]
	var total int64
	for x, v := range row {
		total += int64(v)
		totals[x] += total * weight
	}
}

// Shrunk averages a picture down until its longer side is at most maxSide.
func (g Gray) Shrunk(maxSide int) Gray {
	small := g
	small.Width, small.Height = fit(g.Width, g.Height, maxSide)
	small.Pix = shrink(func(y int) []uint8 { return g.Pix[y*g.Width:][:g.Width] }, g.Width, g.Height, small.Width, small.Height)
	return small
}
