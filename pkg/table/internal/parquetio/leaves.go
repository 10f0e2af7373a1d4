package parquetio

import (
	"slices"

	arrow15 "github.com/apache/arrow/go/v15/arrow"
	ipc15 "github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// simplify rewrites a footer so that the library reads each stored column. It returns what those
// that will come as mere bytes or text really are.
func simplify(footer *format.FileMetaData) (meanings []arrow15.Field) {
	for i, column := range leaves(footer) {
		if column.Type.V != format.FixedLenByteArray { // some writers state it for any type
			column.TypeLength = thrift.Null[int32]{}
		}
		meaning := meaningOf(column)
		meanings = append(meanings, meaning)
		if meaning.Type != nil {
			column.LogicalType.Value = nil
			column.ConvertedType = thrift.Null[deprecated.ConvertedType]{}
		}
		hasDeltas := func(group format.RowGroup) bool {
			return slices.Contains(group.Columns[i].MetaData.Encoding, format.DeltaByteArray)
		}
		switch {
		case column.Type.V == format.Int96: // the library has only nanoseconds, which end in 2262
			column.Type.V = format.FixedLenByteArray
			column.TypeLength = thrift.New[int32](int96Bytes)
		case column.Type.V == format.FixedLenByteArray && slices.ContainsFunc(footer.RowGroups, hasDeltas):
			column.Type.V = format.ByteArray // see deltas.go
		default:
			continue
		}
		for _, group := range footer.RowGroups {
			group.Columns[i].MetaData.Type = column.Type.V
			group.Columns[i].MetaData.Statistics = format.Statistics{}
		}
	}
	return meanings
}

// meaningOf has no Type where the library's own is right.
func meaningOf(column *format.SchemaElement) arrow15.Field {
	extension := func(name string, storage arrow15.DataType) arrow15.Field {
		return arrow15.Field{Type: storage, Metadata: arrow15.MetadataFrom(map[string]string{ipc15.ExtensionTypeKeyName: name})}
	}
	is := func(old deprecated.ConvertedType) bool { return column.ConvertedType == thrift.New(old) }
	fixed := &arrow15.FixedSizeBinaryType{ByteWidth: int(column.TypeLength.V)}
	switch logical := column.LogicalType.Value; {
	case column.Type.V == format.Int96:
		return arrow15.Field{Type: &arrow15.TimestampType{Unit: arrow15.Microsecond}}
	case is(deprecated.Json) || isA[*format.JsonType](logical):
		return extension("arrow.json", arrow15.BinaryTypes.String)
	case is(deprecated.Enum) || isA[*format.EnumType](logical):
		return arrow15.Field{Type: arrow15.BinaryTypes.String}
	case column.Type.V != format.FixedLenByteArray || is(deprecated.Decimal) || isA[*format.DecimalType](logical):
		return arrow15.Field{}
	case is(deprecated.Interval):
		return arrow15.Field{Type: arrow15.FixedWidthTypes.MonthDayNanoInterval}
	case isA[*format.UUIDType](logical):
		return extension("arrow.uuid", fixed)
	case isA[*format.Float16Type](logical):
		return arrow15.Field{Type: arrow15.FixedWidthTypes.Float16}
	default:
		return arrow15.Field{Type: fixed}
	}
}

func isA[T any](value any) bool {
	_, ok := value.(T)
	return ok
}
