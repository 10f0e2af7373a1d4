package table

import (
	"cmp"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"gossipdex/pkg/table/internal/parquetio"
)

// Parquet has fewer types than Arrow. A writer stores each value in the nearest one, and saves its
// Arrow schema beside them; this file goes from one to the other.

// restoreTypes gives the columns that the library reads the types that the file's writer meant.
func restoreTypes(read Batch, schema *arrow.Schema, file parquetio.File) Batch {
	leaves := file.Leaves
	restoreLeaf := func(t arrow.DataType) arrow.DataType {
		if isNested(t) || len(leaves) == 0 {
			return t
		}
		leaf := leaves[0]
		leaves = leaves[1:]
		if leaf.Type == nil {
			return t
		}
		meant, _ := plainType(leaf) // if it is not supported, neither was t
		return cmp.Or(meant, t)
	}
	columns := read.Columns()
	for i, c := range columns {
		t := mapType(c.data.DataType(), restoreLeaf)
		if field, ok := file.Saved[schema.Field(i).Name]; ok {
			if saved, err := plainType(field); err == nil { // or else the stored type serves
				t = savedType(t, saved)
			}
			if c.categories != nil {
				columns[i].categories = categoriesOf(field, file.Groups <= 1)
			}
		}
		columns[i].data = nulls(t, 0)
	}
	return read.With(columns...)
}

// savedType returns as much of saved as agrees with stored. A program that rewrites a file may
// leave a schema there that no longer does.
func savedType(stored, saved arrow.DataType) arrow.DataType {
	if e, ok := saved.(*extension); ok {
		if storage := savedType(storageType(stored), e.Storage); arrow.TypeEqual(storage, e.Storage) {
			return e
		}
		return savedType(stored, e.Storage)
	}
	if e, ok := stored.(*extension); ok {
		return newExtension(e.name, e.parameters, savedType(e.Storage, saved))
	}
	storedFields := fieldsIn(stored)
	savedFields := fieldsIn(saved)
	if len(storedFields) != len(savedFields) {
		return stored
	}
	var children []arrow.DataType
	for i, field := range storedFields {
		children = append(children, savedType(field.Type, savedFields[i].Type))
	}
	switch t := stored.(type) {
	case *arrow.TimestampType:
		if zoned, ok := saved.(*arrow.TimestampType); ok {
			return &arrow.TimestampType{Unit: t.Unit, TimeZone: zoned.TimeZone}
		}
	case *arrow.Decimal128Type:
		if wide, ok := saved.(*arrow.Decimal256Type); ok && wide.Scale == t.Scale {
			return wide
		}
	}
	if slices.Contains(storedAs[stored.ID()], saved.ID()) {
		return withChildren(saved, children)
	}
	return withChildren(stored, children)
}

var storedAs = map[arrow.Type][]arrow.Type{
	arrow.INT64:  {arrow.DURATION},
	arrow.STRING: {arrow.LARGE_STRING},
	arrow.BINARY: {arrow.LARGE_BINARY},
	arrow.LIST:   {arrow.LARGE_LIST, arrow.FIXED_SIZE_LIST},
}

// typeToSave is a step of mapType. It replaces what no reader would restore.
func typeToSave(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *extension:
		return newExtension(t.name, t.parameters, typeToSave(t.Storage))
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		return arrow.BinaryTypes.String
	case arrow.DecimalType:
		if t.GetScale() < 0 || t.GetScale() > t.GetPrecision() {
			return cmp.Or(decimalHolding(t, t), arrow.DataType(arrow.BinaryTypes.String))
		}
	}
	return t
}

// typeToStore is a step of mapType. It gives the type in which the library can write a saved one.
func typeToStore(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *extension:
		if t.isJSON() || t.isUUID() || t.name == "parquet.variant" || t.name == "arrow.parquet.variant" {
			return t
		}
		return typeToStore(t.Storage)
	case *arrow.DurationType:
		return arrow.PrimitiveTypes.Int64
	default:
		return unfixed(t)
	}
}

// unfixed is a step of mapType that lets lists have any length.
func unfixed(t arrow.DataType) arrow.DataType {
	if fixed, ok := storageType(t).(*arrow.FixedSizeListType); ok {
		return arrow.ListOf(fixed.Elem())
	}
	return t
}

// lacksFixedList reports whether a null stands for a list of fixed size, or for a value that has one.
func lacksFixedList(data arrow.ArrayData) bool {
	t := data.DataType()
	return data.NullN() > 0 && !arrow.TypeEqual(t, mapType(t, unfixed)) || slices.ContainsFunc(data.Children(), lacksFixedList)
}

// decimalHolding returns a type for the values of both whose scale lies between 0 and its precision, or nil.
func decimalHolding(a, b arrow.DecimalType) arrow.DataType {
	scale := max(0, a.GetScale(), b.GetScale())
	precision := scale + max(0, a.GetPrecision()-a.GetScale(), b.GetPrecision()-b.GetScale())
	switch {
	case precision <= maxDigits(arrow.DECIMAL128):
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	case precision <= maxDigits(arrow.DECIMAL256):
		return &arrow.Decimal256Type{Precision: precision, Scale: scale}
	default:
		return nil
	}
}
