// Package quantise rounds floats to a byte each, for their way across the network. All nodes restore
// the same bits.
package quantise

import (
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Blocks is runs of numbers, each as its difference from a run that the receiver knows, in whole steps
// of a unit of its own. The error is a fixed share of the difference, so it vanishes as that does.
type Blocks struct {
	// size is the length of all runs but the last, which may be shorter.
	size  int
	units []float32
	steps []uint8
}

// NewBlocks has room for n numbers in runs of the given size.
func NewBlocks(n, size int) Blocks {
	return Blocks{size, make([]float32, 0, vec.CeilDiv(n, size)), make([]uint8, 0, n)}
}

// Append adds a run, as its difference from base.
func (b *Blocks) Append(run, base []float32) {
	start := len(b.steps)
	b.steps = b.steps[:start+len(run)]
	b.units = append(b.units, kernel.Narrow(b.steps[start:], run, base))
}

// Restore writes base plus weight times the difference of run i.
func (b Blocks) Restore(dst, base []float32, i int, weight float32) {
	kernel.Restore(dst, base, b.steps[i*b.size:][:len(dst)], b.units[i]*weight)
}

// Encode implements wire.Message. The receiver must know how many numbers there are.
func (b Blocks) Encode(e *wire.Encoder) {
	e.Float32s(b.units...)
	e.Raw(b.steps)
}

// DecodeBlocks reads n numbers, none of whose differences is far beyond ±magnitude.
func DecodeBlocks(d *wire.Decoder, n, size int, magnitude float64) Blocks {
	units := d.Float32s(vec.CeilDiv(n, size), 0, magnitude/32)
	return Blocks{size, units, d.Raw(n)}
}

// blockSize is how many of a Floats' numbers share a unit. Rounding then costs about a ten-thousandth of their energy.
const blockSize = 128

var zeros [blockSize]float32

// Floats is some numbers, either exact or rounded.
type Floats struct {
	exact   []float32
	rounded Blocks
}

// New keeps values, or a rounded copy of them.
func New(values []float32, rounded bool) Floats {
	if !rounded {
		return Floats{exact: values}
	}
	blocks := NewBlocks(len(values), blockSize)
	for run := range slices.Chunk(values, blockSize) {
		blocks.Append(run, zeros[:len(run)])
	}
	return Floats{rounded: blocks}
}

// Len is how many numbers there are.
func (f Floats) Len() int { return len(f.exact) + len(f.rounded.steps) }

func (f Floats) isRounded() bool { return f.rounded.size > 0 }

// AddTo adds weight times each number to sum.
func (f Floats) AddTo(sum []float32, weight float32) {
	linalg.AddScaled(sum[:len(f.exact)], f.exact, weight)
	for i := range vec.CeilDiv(len(f.rounded.steps), blockSize) {
		run := sum[i*blockSize : min((i+1)*blockSize, f.Len())]
		f.rounded.Restore(run, run, i, weight)
	}
}

// Values returns the numbers, which the caller must not change.
func (f Floats) Values() []float32 {
	if !f.isRounded() {
		return f.exact
	}
	values := make([]float32, f.Len())
	f.AddTo(values, 1)
	return values
}

// Encode implements wire.Message.
func (f Floats) Encode(e *wire.Encoder) {
	e.Uint(uint64(f.Len()))
	if e.Bool(f.isRounded()) {
		f.rounded.Encode(e)
	} else {
		e.Float32s(f.exact...)
	}
}

// Decode reads at most limit numbers, none of them far beyond ±magnitude.
func Decode(d *wire.Decoder, limit int, magnitude float64) Floats {
	n := d.Count(limit, 1)
	if isRounded := d.Bool(); isRounded {
		return Floats{rounded: DecodeBlocks(d, n, blockSize, magnitude)}
	}
	return Floats{exact: d.Float32s(n, -magnitude, magnitude)}
}
