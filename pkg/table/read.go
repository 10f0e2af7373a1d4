package table

import (
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"gossipdex/pkg/table/internal/arrowio"
)

// IsArrow reports whether data that starts with head is an Arrow file or stream.
func IsArrow(head []byte) bool { return arrowio.Sniff(head) }

// ReadArrow opens an Arrow file or stream. Damage that shows only at the end, such as a missing
// footer or a wrong checksum, comes as the last item of Batches.
func ReadArrow(name string, in io.Reader) (Table, error) {
	t := Table{Name: name}
	reader, err := arrowio.NewReader(in)
	if err == nil {
		t.Meta, err = metaFromArrow(reader.Schema().Metadata())
	}
	if err == nil {
		t.Schema, err = emptyBatch(reader.Schema())
	}
	if err != nil {
		return Table{}, t.Errorf("%w", err)
	}
	t.Schema = t.Schema.From(Origin{File: name})
	t.Batches = func(yield func(Batch, error) bool) {
		origin := Origin{File: name}
		for record, err := range reader.Records() {
			if err != nil {
				yield(Batch{}, t.Errorf("%w", err))
				return
			}
			if record.NumRows() == 0 || record.NumCols() == 0 {
				continue
			}
			columns := t.Schema.Columns()
			for i := range columns {
				columns[i].data = plain(record.Column(i), columns[i].data.DataType())
			}
			if !yield(NewBatch(columns...).From(origin), nil) {
				return
			}
			origin.FirstRow += int(record.NumRows())
		}
	}
	return t, nil
}

func emptyBatch(schema *arrow.Schema) (Batch, error) {
	var columns []Column
	for i, field := range schema.Fields() {
		if field.Name == "" {
			field.Name = fmt.Sprint(UnnamedPrefix, i)
		}
		if len(schema.FieldIndices(field.Name)) > 1 {
			return Batch{}, fmt.Errorf("two columns are named %q", field.Name)
		}
		t, err := plainType(field.Type)
		if err != nil {
			return Batch{}, fmt.Errorf("column %q: %w", field.Name, err)
		}
		columns = append(columns, Column{name: field.Name, data: nulls(t, 0)})
	}
	if b := NewBatch(columns...); len(b.columns) == len(columns) {
		return b, nil
	}
	return Batch{}, errors.New("two columns have one name")
}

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
		if t.Len() > 0 && t.Len() <= MaxDim {
			return arrow.FixedSizeListOf(t.Len(), fields[0].Type), nil
		}
	case *arrow.StructType:
		return arrow.StructOf(fields...), nil
	case *arrow.FixedSizeBinaryType:
		if t.ByteWidth > 0 && t.ByteWidth <= MaxDim {
			return t, nil
		}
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
			if rows[i] = a.GetValueIndex(i); a.IsNull(i) {
				rows[i] = -1
			}
		}
		return take(plain(a.Dictionary(), t), rows)
	case *array.StringView:
		return takeValues(a, sequence(0, a.Len()), array.NewStringBuilder(allocator))
	case *array.BinaryView:
		return takeValues(a, sequence(0, a.Len()), array.NewBinaryBuilder(allocator, arrow.BinaryTypes.Binary))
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
