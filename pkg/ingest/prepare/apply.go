package prepare

import (
	"math"
	"slices"

	"gossipdex/internal/spill"
	"gossipdex/pkg/vec"
)

// Encoder follows a Recipe. It may serve several goroutines.
type Encoder struct {
	*Recipe
	dim int
	// first is each column's first coordinate, and places has that of each of its categories.
	first  []int
	places []map[string]int32
}

// NewEncoder makes the tables in which categories are looked up.
func NewEncoder(r *Recipe) *Encoder {
	e := &Encoder{Recipe: r}
	for _, c := range r.Columns {
		places := make(map[string]int32, len(c.Categories))
		for i, category := range c.Categories {
			places[category] = int32(e.dim + i)
		}
		e.first = append(e.first, e.dim)
		e.places = append(e.places, places)
		e.dim += c.Width()
	}
	return e
}

// Apply gives a vector for each row, of bytes if all columns are categories. A number that Check would
// refuse counts as its column's mean.
func (e *Encoder) Apply(rows Rows) vec.Matrix {
	vectors := e.oneHot(rows)
	for i, c := range e.Columns {
		if c.IsCategory() {
			continue
		}
		vectors = vectors.Widened()
		for row, x := range rows[c.Name].Numbers() {
			coordinate := c.scaled(x)
			if !(math.Abs(coordinate) <= vec.MaxMagnitude) {
				coordinate = c.scaled(c.Mean)
			}
			vectors.Floats[row*e.dim+e.first[i]] = float32(coordinate)
		}
	}
	return vectors
}

// oneHot leaves the coordinates of numbers at 0.
func (e *Encoder) oneHot(rows Rows) vec.Matrix {
	var codes []Codes
	var coordinates [][]int32
	for i, c := range e.Columns {
		if cells := rows[c.Name]; c.IsCategory() {
			codes = append(codes, cells.Codes)
			coordinates = append(coordinates, e.coordinatesOf(i, cells.Names))
		}
	}
	matrix := make([]uint8, rows.Len()*e.dim)
	spill.Prefer(matrix)
	const tileRows = 64 // which stay in the first-level cache while all columns mark them
	firstRow := 0
	for tile := range slices.Chunk(matrix, tileRows*e.dim) {
		for i := range codes {
			codes[i].mark(tile, e.dim, firstRow, coordinates[i])
		}
		firstRow += tileRows
	}
	return vec.Matrix{Dim: e.dim, Bytes: matrix}
}

// coordinatesOf gives that of each name in a column, or -1 for one that is not among its categories.
func (e *Encoder) coordinatesOf(column int, names []string) []int32 {
	coordinates := make([]int32, len(names))
	for i, name := range names {
		place, isKnown := e.places[column][name]
		if !isKnown {
			place = -1
		}
		coordinates[i] = place
	}
	return coordinates
}
