package table

import (
	"encoding/json"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"gossipdex/pkg/vec"
)

// Arrow's tensors and Spark ML's vectors pass through a stage as they are, and are read as lists.

// matrixShape is the stored shape of a tensor of two dimensions, and zero for any other type.
type matrixShape struct {
	rows, columns int
	isTransposed  bool
}

func parseMatrixShape(parameters string, storage arrow.DataType) matrixShape {
	var tensor struct{ Shape, Permutation []int32 }
	flat, ok := storage.(*arrow.FixedSizeListType)
	if !ok || json.Unmarshal([]byte(parameters), &tensor) != nil || len(tensor.Shape) != 2 {
		return matrixShape{}
	}
	shape := matrixShape{int(tensor.Shape[0]), int(tensor.Shape[1]), slices.Equal(tensor.Permutation, []int32{1, 0})}
	if shape.rows <= 0 || shape.rows*shape.columns != int(flat.Len()) {
		return matrixShape{}
	}
	return shape
}

// unwrap returns the plain values of an extension, and a matrix as a list of its rows.
func (a *extensionArray) unwrap() arrow.Array {
	shape := a.extension().matrix
	if shape.rows == 0 {
		return a.Storage()
	}
	size := shape.rows * shape.columns
	first := int64(a.Data().Offset() * size)
	items := Column{data: array.NewSlice(a.Storage().(*array.FixedSizeList).ListValues(), first, first+int64(a.Len()*size))}
	if shape.isTransposed {
		order := make([]int, items.Len())
		for i := range order {
			within := i % size
			order[i] = i - within + within%shape.rows*shape.columns + within/shape.rows
		}
		items = items.Take(order)
		shape.rows, shape.columns = shape.columns, shape.rows
	}
	return NewFixedLists("", NewFixedLists("", items, shape.columns), shape.rows).WithNulls(presence(a)).data
}

// listType is the type of lists as which Items reads t, or else t.
func listType(t arrow.DataType) arrow.DataType {
	e, isExtension := t.(*extension)
	switch {
	case isSparkVector(t), isExtension && e.name == "arrow.variable_shape_tensor": // which Items refuses by name
		return arrow.ListOf(arrow.PrimitiveTypes.Float64)
	case isExtension && e.matrix.rows > 0:
		return arrow.ListOf(e.Storage)
	case isExtension && isNested(t):
		return e.Storage
	default:
		return t
	}
}

// isSparkVector knows VectorUDT by its fields, as programs that rewrite a file drop Spark's metadata.
func isSparkVector(t arrow.DataType) bool {
	fields, ok := t.(*arrow.StructType)
	if !ok || fields.NumFields() != 4 {
		return false
	}
	for i, name := range []string{"type", "size", "indices", "values"} {
		if fields.Field(i).Name != name {
			return false
		}
	}
	return true
}

// sparkSizes returns the dimension of each sparse vector, and 0 for any other row.
func sparkSizes(vectors *array.Struct) []int64 {
	kinds, _ := convertArray[int64](vectors.Field(0))
	stated, _ := convertArray[int64](vectors.Field(1))
	sizes := make([]int64, vectors.Len())
	for row := range min(len(kinds), len(stated)) {
		if vectors.IsValid(row) && kinds[row] == 0 && vectors.Field(1).IsValid(row) {
			sizes[row] = max(0, stated[row])
		}
	}
	return sizes
}

// denseCoordinates is how many numbers the sparse vectors of a column will be when they are read.
func denseCoordinates(data arrow.Array) (count int) {
	if isSparkVector(data.DataType()) {
		for _, size := range sparkSizes(data.(*array.Struct)) {
			count += int(min(size, vec.MaxDim))
		}
	}
	return count
}

// sparkItems is Items for Spark's vectors, with the zeros of sparse ones filled in.
func (c Column) sparkItems() (items Column, offsets []int, err error) {
	vectors := c.data.(*array.Struct)
	field := func(i int) Column { return Column{name: c.name, data: vectors.Field(i), origins: c.origins} }
	indices, err := NumberLists[int64](field(2))
	if err != nil {
		return Column{}, nil, err
	}
	values, err := NumberLists[float64](field(3))
	if err != nil {
		return Column{}, nil, err
	}
	var dense []float64
	offsets = make([]int, c.Len()+1)
	for row, size := range sparkSizes(vectors) {
		isOutside := func(index int64) bool { return index < 0 || index >= size }
		switch {
		case c.IsNull(row):
		case size > vec.MaxDim:
			return Column{}, nil, c.Errorf(row, "has dimension %d, above the limit of %d", size, vec.MaxDim)
		case size == 0 && len(indices[row]) == 0:
			dense = append(dense, values[row]...)
		case len(indices[row]) != len(values[row]) || slices.ContainsFunc(indices[row], isOutside):
			return Column{}, nil, c.Errorf(row, "has a sparse vector whose indices do not fit its size and values")
		default:
			dense = append(dense, make([]float64, size)...)
			for i, index := range indices[row] {
				dense[offsets[row]+int(index)] = values[row][i]
			}
		}
		offsets[row+1] = len(dense)
	}
	items = NewNumbers(c.name, dense)
	items.origins = c.origins.fileOnly()
	return items, offsets, nil
}
