package table

import (
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// Take returns the given rows, which may repeat. A negative row gives a null.
func (c Column) Take(rows []int) Column {
	c.data = take(c.data, rows)
	c.origins = c.origins.fileOnly()
	return c
}

// take stands in for the Take of Arrow's compute package, which lacks views.
func take(data arrow.Array, rows []int) arrow.Array {
	switch data := data.(type) {
	case *extensionArray:
		return array.NewExtensionArrayWithStorage(data.ExtensionType(), take(data.Storage(), rows))
	case *array.String:
		return takeValues(data, rows, array.NewStringBuilder(allocator))
	case *array.StringView:
		return takeValues(data, rows, array.NewStringBuilder(allocator))
	case *array.BinaryView:
		return takeValues(data, rows, array.NewBinaryBuilder(allocator, arrow.BinaryTypes.Binary))
	case *array.Int64:
		return takeValues(data, rows, array.NewInt64Builder(allocator))
	case *array.Int32:
		return takeValues(data, rows, array.NewInt32Builder(allocator))
	case *array.Uint8:
		return takeValues(data, rows, array.NewUint8Builder(allocator))
	case *array.Uint32:
		return takeValues(data, rows, array.NewUint32Builder(allocator))
	case *array.Float32:
		return takeValues(data, rows, array.NewFloat32Builder(allocator))
	case *array.LargeString:
		return takeValues(data, rows, array.NewLargeStringBuilder(allocator))
	case *array.Float64:
		return takeValues(data, rows, array.NewFloat64Builder(allocator))
	}
	runs := []arrow.Array{nulls(data.DataType(), 0)}
	for start, end := 0, 1; start < len(rows); start, end = end, end+1 {
		if rows[start] < 0 {
			runs = append(runs, nulls(data.DataType(), 1))
			continue
		}
		for end < len(rows) && rows[end] == rows[end-1]+1 {
			end++
		}
		runs = append(runs, array.NewSlice(data, int64(rows[start]), int64(rows[end-1]+1)))
	}
	taken, err := concatenate(runs)
	if err != nil {
		panic(fmt.Sprintf("table: taking %d rows: %v", len(rows), err))
	}
	return taken
}

type valueArray[T any] interface {
	arrow.Array
	Value(int) T
}

type valueBuilder[T any] interface {
	array.Builder
	Append(T)
}

func takeValues[T any](data valueArray[T], rows []int, out valueBuilder[T]) arrow.Array {
	out.Reserve(len(rows))
	for _, row := range rows {
		if row < 0 || data.IsNull(row) {
			out.AppendNull()
		} else {
			out.Append(data.Value(row))
		}
	}
	return out.NewArray()
}

func nulls(t arrow.DataType, n int) arrow.Array {
	builder := array.NewBuilder(allocator, t)
	builder.AppendNulls(n)
	return builder.NewArray()
}

// concatenate joins one or more arrays. Empty ones may lack buffers that the library expects.
func concatenate(parts []arrow.Array) (arrow.Array, error) {
	filled := slices.DeleteFunc(slices.Clone(parts), func(a arrow.Array) bool { return a.Len() == 0 })
	if len(filled) == 0 {
		return nulls(parts[0].DataType(), 0), nil
	}
	return array.Concatenate(filled, allocator)
}
