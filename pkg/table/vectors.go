package table

import (
	"sort"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Vectors reads a column of lists of numbers, all of one length and all finite. Bytes stay bytes,
// and other types become float32. Dim is 0 if neither the type nor a row tells it.
func (c Column) Vectors() (vec.Matrix, error) { return new(Narrowing).Vectors(c) }

// Vectors is Column.Vectors about the origin.
func (n *Narrowing) Vectors(c Column) (vec.Matrix, error) {
	return n.matrix(c, func(vector int) int { return vector })
}

// Bags reads a column of lists of vectors: row i holds those from offsets[i] up to offsets[i+1].
func (c Column) Bags() (vectors vec.Matrix, offsets []int, err error) { return new(Narrowing).Bags(c) }

// Bags is Column.Bags about the origin.
func (n *Narrowing) Bags(c Column) (vectors vec.Matrix, offsets []int, err error) {
	items, offsets, err := c.Items()
	if err != nil {
		return vec.Matrix{}, nil, err
	}
	items.origins = c.origins
	vectors, err = n.matrix(items, func(vector int) int { return sort.SearchInts(offsets, vector+1) - 1 })
	return vectors, offsets, err
}

// matrix is Vectors, with rowOf giving the row to name in an error about a vector.
func (n *Narrowing) matrix(c Column, rowOf func(vector int) int) (vec.Matrix, error) {
	if c.missing || c.NumberDepth() != 1 && (!c.IsUntyped() || c.Len() > 0) {
		return vec.Matrix{}, c.wrongType("lists of numbers")
	}
	if i := c.firstNull(); i >= 0 {
		return vec.Matrix{}, c.Errorf(rowOf(i), "has no value")
	}
	elements, dim, err := c.elements(rowOf)
	if err != nil {
		return vec.Matrix{}, err
	}
	if dim > vec.MaxDim || dim == 0 && c.Len() > 0 {
		return vec.Matrix{}, c.Errorf(-1, "has dimension %d, outside the limits of 1 to %d", dim, vec.MaxDim)
	}
	if i := elements.firstNull(); i >= 0 {
		return vec.Matrix{}, c.Errorf(rowOf(i/dim), "lacks coordinate %d", i%dim+1)
	}
	m := vec.Matrix{Dim: dim, Floats: []float32{}}
	switch t := elements.data.DataType(); {
	case n.isNeeded(t):
		values, _ := convertArray[float64](elements.data)
		m.Floats = n.narrow(values, dim)
	case t.ID() == arrow.UINT8:
		bytes, _ := convertArray[uint8](elements.data)
		return vec.Matrix{Dim: dim, Bytes: bytes}, nil
	case elements.Len() > 0:
		m.Floats, _ = convertArray[float32](elements.data)
	}
	if i := firstBeyondLimit(m.Floats); i >= 0 {
		return vec.Matrix{}, beyondLimit(c, rowOf(i/dim), scalarText(elements.data, i))
	}
	return m, nil
}

// elements returns the numbers of a column of equally long lists, and that length.
func (c Column) elements(rowOf func(vector int) int) (elements Column, dim int, err error) {
	if list, ok := c.data.(*array.FixedSizeList); ok {
		dim = int(list.DataType().(*arrow.FixedSizeListType).Len())
		first := int64(list.Offset() * dim)
		return Column{data: array.NewSlice(list.ListValues(), first, first+int64(c.Len()*dim))}, dim, nil
	}
	elements, offsets, err := c.Items()
	if err != nil || c.Len() == 0 {
		return elements, 0, err
	}
	dim = offsets[1]
	for i := range c.Len() {
		if n := offsets[i+1] - offsets[i]; n != dim {
			return Column{}, 0, c.Errorf(rowOf(i), "has a vector of dimension %d among vectors of dimension %d", n, dim)
		}
	}
	return elements, dim, nil
}

func beyondLimit(c Column, row int, value any) error {
	return c.Errorf(row, "holds %v, which is not a finite number within ±%g", value, vec.MaxMagnitude)
}

// firstBeyondLimit returns -1 if there is none, which the sum of squares shows far sooner than a search.
func firstBeyondLimit(floats []float32) int {
	if kernel.Dot(floats, floats) < vec.MaxMagnitude*vec.MaxMagnitude/2 {
		return -1
	}
	return vec.FirstBeyondLimit(floats)
}
