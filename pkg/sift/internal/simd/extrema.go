package simd

import (
	"encoding/binary"
	"math/bits"
)

const (
	// Scales is the number of scales searched in an octave.
	Scales = 3
	// Layers is the number of blurred pictures that this takes.
	Layers = Scales + 3
)

// Neighbourhood is three successive rows of each layer of an octave.
type Neighbourhood [Layers][3][]float32

// Cube is the differences of successive layers round a sample, by scale, row and column.
type Cube [3][3][3]float32

// Fill sets c to the surroundings of column x of the middle row, in layer scale+1 minus layer scale.
func (c *Cube) Fill(rows *Neighbourhood, x, scale int) {
	for s := range c {
		for y := range c[s] {
			less, more := (*[3]float32)(rows[scale-1+s][y][x-1:]), (*[3]float32)(rows[scale+s][y][x-1:])
			c[s][y][0], c[s][y][1], c[s][y][2] = more[0]-less[0], more[1]-less[1], more[2]-less[2]
		}
	}
}

// isExtremum reports whether no neighbour lies beyond the centre, on the centre's side of zero.
func (c *Cube) isExtremum() bool {
	centre := c[1][1][1]
	for s := range c {
		for y := range c[s] {
			if row := &c[s][y]; (row[0]-centre)*centre > 0 || (row[1]-centre)*centre > 0 || (row[2]-centre)*centre > 0 {
				return false
			}
		}
	}
	return true
}

// Extremum is a sample of the middle row of a Neighbourhood.
type Extremum struct {
	X, Scale int // as Fill takes them: scales run from 1 to Scales
	Cube     Cube
}

// ExtremaScratch is the working memory of Extrema.
type ExtremaScratch struct {
	marks []uint8
	found []Extremum
}

// Extrema finds the samples that are at least threshold in size and no nearer to zero than their 26 neighbours, in order
// of scale and column. The first and last of the width's columns lack neighbours and are left out. The result holds until
// scratch is used again.
func (k *Kernels) Extrema(rows *Neighbourhood, width int, threshold float32, scratch *ExtremaScratch) []Extremum {
	n := Padded(width)
	for layer := range rows {
		_, _, _ = rows[layer][0][n-1], rows[layer][1][n-1], rows[layer][2][n-1]
	}
	if len(scratch.marks) < Scales*n/8 {
		scratch.marks = make([]uint8, Scales*n/8)
	}
	k.markExtrema(scratch.marks, n, rows, threshold)
	scratch.found = scratch.found[:0]
	var e Extremum
	for e.Scale = 1; e.Scale <= Scales; e.Scale++ {
		marks := scratch.marks[(e.Scale-1)*n/8:]
		for first := 0; first < n; first += 64 {
			for word := binary.LittleEndian.Uint64(marks[first/8:]); word != 0; word &= word - 1 {
				if e.X = first + bits.TrailingZeros64(word); e.X == 0 || e.X >= width-1 {
					continue
				}
				if e.Cube.Fill(rows, e.X, e.Scale); e.Cube.isExtremum() {
					scratch.found = append(scratch.found, e)
				}
			}
		}
	}
	return scratch.found
}

// markExtremaGo writes n bits for each scale. It marks every extremum and nothing under the threshold; the twins differ in
// which other samples they let through.
func markExtremaGo(marks []uint8, n int, rows *Neighbourhood, threshold float32) {
	clear(marks[:Scales*n/8])
	for s := range Scales {
		less, more := &rows[s+1], &rows[s+2]
		difference := func(x, y int) float32 { return more[y][x] - less[y][x] }
		left, here := difference(0, 1), difference(1, 1)
		for x := 1; x < n-1; x++ {
			right := difference(x+1, 1)
			if (here-left)*(here-right) >= 0 && (here >= threshold || here <= -threshold) &&
				(here-difference(x, 0))*here >= 0 && (here-difference(x, 2))*here >= 0 {
				marks[(s*n+x)/8] |= 1 << (x % 8)
			}
			left, here = here, right
		}
	}
}
