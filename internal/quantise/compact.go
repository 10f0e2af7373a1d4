// Package quantise holds long runs of floats in the form in which they cross the network.
package quantise

import (
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/wire"
)

// block is how many numbers share a unit. Rounding then costs about a ten-thousandth of their energy.
const block = 128

var zeros [block]float32

// Floats is some numbers, either exact or rounded to a byte each. All nodes restore the same bits.
type Floats struct {
	exact []float32
	units []float32
	steps []uint8
}

// New keeps values, or a rounded copy of them.
func New(values []float32, rounded bool) Floats {
	if !rounded {
		return Floats{exact: values}
	}
	f := Floats{units: make([]float32, 0, (len(values)+block-1)/block), steps: make([]uint8, len(values))}
	for part := range slices.Chunk(values, block) {
		f.units = append(f.units, kernel.Narrow(f.steps[len(f.units)*block:][:len(part)], part, zeros[:len(part)]))
	}
	return f
}

// Len is how many numbers there are.
func (f Floats) Len() int { return len(f.exact) + len(f.steps) }

// AddTo adds weight times each number to sum.
func (f Floats) AddTo(sum []float32, weight float32) {
	linalg.AddScaled(sum[:len(f.exact)], f.exact, weight)
	for i, unit := range f.units {
		lo, hi := i*block, min((i+1)*block, len(f.steps))
		kernel.Restore(sum[lo:hi], sum[lo:hi], f.steps[lo:hi], unit*weight)
	}
}

// Values returns the numbers, which the caller must not change.
func (f Floats) Values() []float32 {
	if f.steps == nil {
		return f.exact
	}
	values := make([]float32, f.Len())
	f.AddTo(values, 1)
	return values
}

// Encode implements wire.Message.
func (f Floats) Encode(e *wire.Encoder) {
	e.Uint(uint64(f.Len()))
	if e.Bool(f.steps != nil) {
		e.Float32s(f.units...)
		e.Raw(f.steps)
	} else {
		e.Float32s(f.exact...)
	}
}

// Decode reads at most limit numbers, none of them far beyond ±magnitude.
func Decode(d *wire.Decoder, limit int, magnitude float64) Floats {
	n := d.Count(limit, 1)
	if isRounded := d.Bool(); !isRounded {
		return Floats{exact: d.Float32s(n, -magnitude, magnitude)}
	}
	f := Floats{units: d.Float32s((n+block-1)/block, 0, magnitude/32), steps: d.Raw(n)}
	if len(f.steps) != n || len(f.units)*block < n {
		return Floats{} // the decoder has failed
	}
	return f
}
