package simd

import "math"

// Turn is a full circle in the units of a patch's angles.
const Turn = 256

// Frame places a patch in a plane: its centre, and the step from one sample of a row to the next.
type Frame struct{ X, Y, StepX, StepY float32 }

// Patch is a square grid of gradients, measured in the grid's own axes.
type Patch struct {
	// Side is the length of the rows of Magnitudes and Angles. The last two of each row mean nothing, and there are Side − 2 rows.
	Side int
	// Magnitudes is zero where the gradient needs a sample outside the plane.
	Magnitudes []float32
	// Angles is below Turn, and grows from the rows' direction towards the columns'.
	Angles []int32

	us, vs  []float32 // each sample's place, in steps from the centre
	samples []float32
	scratch []float32 // four values a sample, for the assembly
}

// NewPatch makes a patch of n × n gradients.
func NewPatch(n int) *Patch {
	const step = 16
	side := n + 2
	gradients, samples := (n*side+step-1)&^(step-1), (side*side+step-1)&^(step-1)
	p := &Patch{
		Side: side, Magnitudes: make([]float32, gradients), Angles: make([]int32, gradients),
		us: make([]float32, samples), vs: make([]float32, samples), samples: make([]float32, gradients+2*side+step),
		scratch: make([]float32, 4*samples),
	}
	middle := float32(side-1) / 2
	for i := range side * side {
		p.us[i], p.vs[i] = float32(i%side)-middle, float32(i/side)-middle
	}
	return p
}

// Measure fills the patch from src, sampled bilinearly.
func (k *Kernels) Measure(p *Patch, src *Plane, frame *Frame) {
	lastRow := src.Height - 1
	if src.RowMask >= 0 {
		lastRow = min(lastRow, src.RowMask)
	}
	end := lastRow*src.Stride + src.Width
	if _ = src.Pix[end-1]; end > math.MaxInt32 || min(src.Width, src.Height) < 2 {
		k = &plain // the assembly has 32-bit offsets, and reads the first 2 × 2 pixels for a sample outside
	}
	k.resample(p.samples[:len(p.us)], p.us, p.vs, p.scratch, src, frame)
	k.polar(p.Magnitudes, p.Angles, p.samples, p.Side)
}

// resampleGo gives NaN outside the plane, which spreads to just the gradients that it affects.
func resampleGo(dst, us, vs, _ []float32, src *Plane, f *Frame) {
	right, bottom := float32(src.Width-1), float32(src.Height-1)
	for i := range dst {
		x, y := f.X+us[i]*f.StepX-vs[i]*f.StepY, f.Y+us[i]*f.StepY+vs[i]*f.StepX
		if inside := x >= 0 && x < right && y >= 0 && y < bottom; !inside {
			dst[i] = float32(math.NaN())
			continue
		}
		column, row := int(x), int(y)
		fx, fy := x-float32(column), y-float32(row)
		upper, lower := (*[2]float32)(src.Pix[src.start(row)+column:]), (*[2]float32)(src.Pix[src.start(row+1)+column:])
		left, next := upper[0]+fy*(lower[0]-upper[0]), upper[1]+fy*(lower[1]-upper[1])
		dst[i] = left + fx*(next-left)
	}
}

// atanTerms are the coefficients of t, t³ and t⁵ in the arctangent of t from 0 to 1, in units of Turn.
// The error is below 0.04 units.
var atanTerms = [3]float32{0.995354 * perRadian, -0.288679 * perRadian, 0.079331 * perRadian}

const perRadian = Turn / (2 * math.Pi)

func polarGo(magnitudes []float32, angles []int32, patch []float32, side int) {
	for i := range magnitudes {
		dx, dy := patch[i+side+2]-patch[i+side], patch[i+2*side+1]-patch[i+1]
		if squared := dx*dx + dy*dy; squared > 0 {
			magnitudes[i], angles[i] = sqrt(squared), angleOf(dx, dy)
		} else {
			magnitudes[i], angles[i] = 0, 0
		}
	}
}

func angleOf(dx, dy float32) int32 {
	ax, ay := max(dx, -dx), max(dy, -dy)
	t := min(ax, ay) / max(ax, ay)
	angle := int32(t*(atanTerms[0]+t*t*(atanTerms[1]+t*t*atanTerms[2])) + 0.5)
	if ay > ax {
		angle = Turn/4 - angle
	}
	if dx < 0 {
		angle = Turn/2 - angle
	}
	if dy < 0 {
		angle = -angle
	}
	return angle & (Turn - 1)
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
