package kernel

import (
	"gossipdex/pkg/vec"
)

// Neighbourhood is Balls for some vectors that lie close together, such as those of a cell. Floats are rounded to a
// grid of bytes about their middle, and the balls widened by what that can move one, so that these too are scored
// in 8 bits. It serves one goroutine at a time, and its zero value is ready for Reset.
type Neighbourhood struct {
	balls Balls
	x     vec.Matrix
	// perStep is how many steps of the grid make 1, or 0 if there is no grid.
	perStep float32

	steps                          []uint8
	origin, corner, centres, radii []float32
}

// leastCentresForGrid repay the rounding.
const leastCentresForGrid = 12

// Reset takes at least one centre, as floats, and at least one vector. It keeps x, and may not copy it.
func (n *Neighbourhood) Reset(centres, x vec.Matrix) {
	require(!centres.IsBytes() && centres.Dim == x.Dim, "a Neighbourhood takes centres of floats, of its vectors' dimension")
	n.x = x
	n.perStep = 0
	if !x.IsBytes() && centres.Rows() >= leastCentresForGrid && x.Dim <= maxByteDim {
		centres = n.layGrid(centres)
	}
	if n.balls.centres == nil {
		n.balls.centres = new(Quantizer)
	}
	n.balls.centres.Reset(centres)
}

// layGrid rounds the vectors, and returns the centres in the coordinates of the grid.
func (n *Neighbourhood) layGrid(centres vec.Matrix) vec.Matrix {
	// No centre lies more than so many widths from the grid, so that float32 places it within a hundredth of a step.
	const farthestCentre, leastGap = 16, 1e-18
	x := n.x
	origin := n.middle()
	gap := max(largestGapFrom(origin, x), largestGapFrom(origin, centres)/farthestCentre, leastGap)
	n.perStep = (zeroStep - 1) / gap

	n.steps = vec.Resized(n.steps, len(x.Floats))
	for i := range x.Rows() {
		use.narrow(n.steps[i*x.Dim:][:x.Dim], x.Row(i), origin, n.perStep)
	}
	n.x = vec.Matrix{Dim: x.Dim, Bytes: n.steps}

	n.centres = vec.Resized(n.centres, len(centres.Floats))
	moved := vec.Matrix{Dim: x.Dim, Floats: n.centres}
	corner := n.filled(zeroStep / n.perStep)
	for i := range centres.Rows() {
		copy(moved.Row(i), corner)
		use.addResidualFloats(moved.Row(i), centres.Row(i), origin)
	}
	use.scale(moved.Floats, n.perStep)
	return moved
}

// middle is the mean of a few of the vectors.
func (n *Neighbourhood) middle() []float32 {
	const samples = 16
	n.origin = append(n.origin[:0], n.x.Row(0)...)
	for i := 1; i < samples; i++ {
		use.blend(n.origin, n.x.Row(i*n.x.Rows()/samples), 1/float32(i+1))
	}
	return n.origin
}

func (n *Neighbourhood) filled(value float32) []float32 {
	n.corner = vec.Resized(n.corner, n.x.Dim)
	for i := range n.corner {
		n.corner[i] = value
	}
	return n.corner
}

func largestGapFrom(origin []float32, x vec.Matrix) (largest float32) {
	for i := range x.Rows() {
		largest = max(largest, use.largestGap(x.Row(i), origin))
	}
	return largest
}

// Visit is Balls.Visit for the vectors from lo up to hi. Rows count from the first of all.
func (n *Neighbourhood) Visit(lo, hi int, squaredRadius []float32, visit func(row, centre int)) {
	if n.perStep > 0 {
		squaredRadius = n.onGrid(squaredRadius)
	}
	n.balls.Visit(n.x.Slice(lo, hi), squaredRadius, func(row, centre int) { visit(lo+row, centre) })
}

// onGrid gives squared radii in steps. Rounding moves each coordinate of a vector by up to half a step.
func (n *Neighbourhood) onGrid(squaredRadius []float32) []float32 {
	const halfStep, rounding = 0.51, 1 + 8*epsilon
	moved := halfStep * sqrt(float32(n.x.Dim))
	n.radii = vec.Resized(n.radii, len(squaredRadius))
	for i, square := range squaredRadius {
		radius := sqrt(max(0, square)+tiny)*n.perStep + moved
		n.radii[i] = radius * radius * rounding
	}
	return n.radii
}
