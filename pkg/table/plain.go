package table

import (
	"fmt"

	"gossipdex/pkg/vec"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// plainType is t without dictionaries and views, and with the usual names for list items, so that
// the rest of the package meets each kind of value in one form.
func plainType(t arrow.DataType) (arrow.DataType, error) {
	var fields []arrow.Field
	if nested, ok := t.(arrow.NestedType); ok {
		for _, field := range nested.Fields() {
			inner, err := plainType(field.Type)
			if err != nil {
				return nil, err
			}
			fields = append(fields, arrow.Field{Name: field.Name, Type: inner, Nullable: true})
		}
	}
	switch t := t.(type) {
	case *arrow.DictionaryType:
		if _, nested := t.ValueType.(arrow.NestedType); !nested {
			return plainType(t.ValueType)
		}
	case *arrow.StringViewType:
		return arrow.BinaryTypes.String, nil
	case *arrow.BinaryViewType:
		return arrow.BinaryTypes.Binary, nil
	case *arrow.ListType, *arrow.MapType:
		return arrow.ListOf(fields[0].Type), nil
	case *arrow.LargeListType:
		return arrow.LargeListOf(fields[0].Type), nil
	case *arrow.FixedSizeListType:
		if t.Len() > 0 && t.Len() <= vec.MaxDim {
			return arrow.FixedSizeListOf(t.Len(), fields[0].Type), nil
		}
	case *arrow.StructType:
		return arrow.StructOf(fields...), nil
	case *arrow.FixedSizeBinaryType:
		if t.ByteWidth > 0 && t.ByteWidth <= vec.MaxDim {
			return t, nil
		}
	case *arrow.Decimal128Type:
		if t.Precision > 0 && t.Precision <= 38 && t.Scale >= 0 && t.Scale <= 38 {
			return t, nil
		}
	case *arrow.Decimal256Type:
	case *arrow.NullType, arrow.FixedWidthDataType, arrow.BinaryDataType:
		return t, nil
	}
	return nil, fmt.Errorf("type %s is not supported", t)
}

// plain converts an array that starts at offset 0 to its plainType t.
func plain(a arrow.Array, t arrow.DataType) arrow.Array {
	if a.Len() == 0 {
		return nulls(t, 0)
	}
	switch a := a.(type) {
	case *array.Dictionary:
		rows := make([]int, a.Len())
		for i := range rows {
			rows[i] = a.GetValueIndex(i)
			if a.IsNull(i) {
				rows[i] = -1
			}
		}
		return take(plain(a.Dictionary(), t), rows)
	case *array.StringView, *array.BinaryView:
		return take(a, sequence(0, a.Len()))
	}
	nested, ok := t.(arrow.NestedType)
	if !ok {
		return a
	}
	children := make([]arrow.ArrayData, nested.NumFields())
	for i, child := range a.Data().Children() {
		children[i] = plain(array.MakeFromData(child), nested.Fields()[i].Type).Data()
	}
	return array.MakeFromData(array.NewData(t, a.Len(), a.Data().Buffers(), children, a.NullN(), 0))
}
