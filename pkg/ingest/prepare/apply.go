package prepare

import (
	"math"

	"gossipdex/internal/parallel"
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
	var categories []categorySource
	var numbers []numberSource
	for i, c := range e.Columns {
		if cells := rows[c.Name]; c.IsCategory() {
			cells = cells.coded()
			categories = append(categories, categorySource{cells.Codes, e.coordinatesOf(i, cells.Names)})
		} else {
			numbers = append(numbers, numberSource{c, cells.Numbers(), e.first[i]})
		}
	}
	vectors := vec.Matrix{Dim: e.dim}
	if numbers == nil {
		vectors.Bytes = make([]uint8, rows.Len()*e.dim)
	} else {
		vectors.Floats = make([]float32, rows.Len()*e.dim)
	}
	spill.Prefer(vectors.Memory())
	const tileRows = 64 // which stay in the cache while all columns fill them
	parallel.For(vec.CeilDiv(rows.Len(), tileRows), func(_, i int) {
		first := i * tileRows
		tile := vectors.Slice(first, min(first+tileRows, vectors.Rows()))
		for _, source := range categories {
			source.codes.mark(tile, first, source.coordinates)
		}
		for _, source := range numbers {
			source.fill(tile, first)
		}
	})
	return vectors
}

// categorySource is a column of categories, with the coordinate of each code.
type categorySource struct {
	codes       Codes
	coordinates []int32
}

// numberSource is a column of numbers, and its coordinate.
type numberSource struct {
	Column
	values     []float64
	coordinate int
}

func (s *numberSource) fill(tile vec.Matrix, firstRow int) {
	for i, x := range s.values[firstRow:][:tile.Rows()] {
		scaled := s.scaled(x)
		if !(math.Abs(scaled) <= vec.MaxMagnitude) {
			scaled = s.scaled(s.Mean)
		}
		tile.Floats[i*tile.Dim+s.coordinate] = float32(scaled)
	}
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
