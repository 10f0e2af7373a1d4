package copies

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/sift"
	"gossipdex/pkg/vec"
)

// code holds the signs of a descriptor's slowest waves: cosines across its 4 × 4 cells, times harmonics round its 8 directions.
// They are close to the principal axes of descriptors, without training. Each is even or odd in a mirror, so mirroring a
// picture only flips some fixed bits of its codes.
type code uint64

const (
	codeBits   = 64
	cells      = 4
	directions = sift.Dim / (cells * cells)
)

// waves has one for each bit, and oddBits marks those that a mirror flips.
var waves, oddBits = slowestWaves()

// basis has a row for each of the waves.
var basis = sync.OnceValue(func() vec.Matrix {
	m := vec.Matrix{Dim: sift.Dim}
	for _, w := range waves {
		for bin := range sift.Dim {
			m.Floats = append(m.Floats, w.at(bin))
		}
	}
	return m
})

func encode(descriptor []uint8) code {
	var floats [sift.Dim]float32
	vec.Matrix{Dim: sift.Dim, Bytes: descriptor}.AppendFloats(floats[:0])
	var c code
	rows := basis()
	for bit := range codeBits {
		c |= code(math.Float32bits(kernel.Dot(floats[:], rows.Row(bit)))>>31) << bit
	}
	return c
}

func (c code) mirrored() code { return c ^ oddBits }

func (c code) distance(other code) int { return bits.OnesCount64(uint64(c ^ other)) }

// wave has u and v half periods along a descriptor's rows and columns, and a harmonic of the direction.
type wave struct {
	u, v, harmonic int
	isSine         bool
}

// isOdd reports whether a mirror, which reverses the order of the rows and of the directions, negates the wave.
func (w wave) isOdd() bool { return (w.v%2 == 1) != w.isSine }

// isBalanced reports whether both signs are equally likely. They are if a mirror negates the wave, or if a negative
// of the picture does, which turns the cells by half a turn.
func (w wave) isBalanced() bool { return w.isOdd() || (w.u+w.v)%2 == 1 }

func (w wave) frequency() int { return w.u*w.u + w.v*w.v + w.harmonic*w.harmonic }

func (w wave) at(bin int) float32 {
	row, column, direction := bin/directions/cells, bin/directions%cells, bin%directions
	across := func(halfPeriods, cell int) float64 {
		return math.Cos(math.Pi * float64(halfPeriods) * (float64(cell) + 0.5) / cells)
	}
	round, cos := math.Sincos(2 * math.Pi * float64(w.harmonic*direction) / directions)
	if !w.isSine {
		round = cos
	}
	return float32(across(w.u, column) * across(w.v, row) * round)
}

func slowestWaves() (slowest []wave, odd code) {
	var all []wave
	for cell := range cells * cells {
		for i := range directions {
			w := wave{u: cell % cells, v: cell / cells, harmonic: (i + 1) / 2, isSine: i > 0 && i%2 == 0}
			if w.isBalanced() {
				all = append(all, w)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b wave) int { return cmp.Compare(a.frequency(), b.frequency()) })
	for bit, w := range all[:codeBits] {
		if w.isOdd() {
			odd |= 1 << bit
		}
	}
	return all[:codeBits], odd
}
