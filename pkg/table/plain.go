package table

import (
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"

	"gossipdex/pkg/vec"
)

// plainType is the type of a file's field without dictionaries and views, and with the usual names
// for list items, so that the rest of the package meets each kind of value in one form.
func plainType(field arrow.Field) (arrow.DataType, error) {
	if known, ok := field.Type.(arrow.ExtensionType); ok { // the program has registered it with the library
		storage, err := plainStorage(known.StorageType())
		return newExtension(known.ExtensionName(), known.Serialize(), storage), err
	}
	storage, err := plainStorage(field.Type)
	name, isExtension := field.Metadata.GetValue(ipc.ExtensionTypeKeyName)
	if err != nil || !isExtension || storage.ID() == arrow.NULL {
		return storage, err
	}
	parameters, _ := field.Metadata.GetValue(ipc.ExtensionMetadataKeyName)
	return newExtension(name, parameters, storage), nil
}

func plainStorage(t arrow.DataType) (arrow.DataType, error) {
	var children []arrow.DataType
	for _, field := range fieldsIn(t) {
		child, err := plainType(field)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	switch t := t.(type) {
	case *arrow.DictionaryType:
		if !slices.ContainsFunc(fieldsIn(t.ValueType), isIndirect) {
			return plainStorage(t.ValueType)
		}
	case *arrow.StringViewType:
		return arrow.BinaryTypes.String, nil
	case *arrow.BinaryViewType:
		return arrow.BinaryTypes.Binary, nil
	case *arrow.ListViewType: // as which arrowio describes a map
		if entries, ok := children[0].(*arrow.StructType); ok && entries.NumFields() == 2 {
			return arrow.MapOf(entries.Field(0).Type, entries.Field(1).Type), nil
		}
	case *arrow.ListType, *arrow.LargeListType, *arrow.StructType:
		return withChildren(t, children), nil
	case *arrow.FixedSizeListType:
		if t.Len() > 0 && t.Len() <= vec.MaxDim {
			return withChildren(t, children), nil
		}
	case *arrow.FixedSizeBinaryType:
		if t.ByteWidth > 0 && t.ByteWidth <= vec.MaxDim {
			return t, nil
		}
	case arrow.DecimalType:
		if most := maxDigits(t.ID()); t.GetPrecision() > 0 && t.GetPrecision() <= most && t.GetScale() >= -most && t.GetScale() <= most {
			return t, nil
		}
	case *arrow.NullType, arrow.FixedWidthDataType, arrow.BinaryDataType:
		return t, nil
	}
	return nil, fmt.Errorf("type %s is not supported", t)
}

// isIndirect reports whether a field has a dictionary or a view at any depth.
func isIndirect(field arrow.Field) bool {
	_, isView := field.Type.(arrow.BinaryViewDataType)
	return isView || field.Type.ID() == arrow.DICTIONARY || slices.ContainsFunc(fieldsIn(field.Type), isIndirect)
}

func maxDigits(decimal arrow.Type) int32 {
	if decimal == arrow.DECIMAL128 {
		return 38
	}
	return 76
}

// fieldsIn lists the parts of a nested type: a struct's fields, a list's item or a map's entry.
func fieldsIn(t arrow.DataType) []arrow.Field {
	if nested, ok := t.(arrow.NestedType); ok {
		return nested.Fields()
	}
	return nil
}

// withChildren returns t with other types for fieldsIn(t).
func withChildren(t arrow.DataType, children []arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *extension:
		return newExtension(t.name, t.parameters, withChildren(t.Storage, children))
	case *arrow.ListType:
		return arrow.ListOf(children[0])
	case *arrow.LargeListType:
		return arrow.LargeListOf(children[0])
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOf(t.Len(), children[0])
	case *arrow.MapType:
		entry := fieldsIn(children[0])
		return arrow.MapOf(entry[0].Type, entry[1].Type)
	case *arrow.StructType:
		fields := t.Fields()
		for i, field := range fields {
			fields[i] = arrow.Field{Name: field.Name, Type: children[i], Nullable: true}
		}
		return arrow.StructOf(fields...)
	default:
		return t
	}
}

// mapType applies f to each part of t from left to right, innermost first, and then to the whole.
func mapType(t arrow.DataType, f func(arrow.DataType) arrow.DataType) arrow.DataType {
	var children []arrow.DataType
	for _, field := range fieldsIn(t) {
		children = append(children, mapType(field.Type, f))
	}
	return f(withChildren(t, children))
}
