package parquetio

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Arrow keeps its structures for footers and page headers private, so these are parquet-go's.
var compact = new(thrift.CompactProtocol)

// readFooter returns a footer whose counts of rows and columns agree.
func readFooter(file *io.SectionReader) (*format.FileMetaData, error) {
	tail := make([]byte, 8)
	tailAt := file.Size() - int64(len(tail))
	if _, err := file.ReadAt(tail, tailAt); err != nil || string(tail[4:]) != Magic {
		return nil, errors.New("the Parquet file is cut short (did the command that wrote it fail?)")
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	if length > tailAt {
		return nil, damaged("its footer is longer than the file")
	}
	footer := new(format.FileMetaData)
	if _, ok := decodeAt(file, tailAt-length, length, footer); !ok {
		return nil, damaged("its footer cannot be read")
	}
	for _, element := range footer.Schema {
		if int(element.NumChildren.V) >= len(footer.Schema) || element.TypeLength.V > 1<<16 {
			return nil, damaged("the schema claims more than it holds")
		}
	}
	var rows int64
	columns := len(leaves(footer))
	for _, group := range footer.RowGroups {
		if len(group.Columns) != columns || group.NumRows < 0 {
			return nil, damaged("a row group does not fit the schema")
		}
		rows += group.NumRows
	}
	if rows != footer.NumRows {
		return nil, damaged("its row groups hold %d of %d rows", rows, footer.NumRows)
	}
	return footer, nil
}

// decodeAt reads a structure of at most limit bytes, and returns its length.
func decodeAt(file io.ReaderAt, offset, limit int64, into any) (length int64, ok bool) {
	data := make([]byte, limit)
	n, _ := file.ReadAt(data, offset) // too few bytes fail below
	reader := compact.NewReaderFromBytes(data[:n])
	err := thrift.NewDecoder(reader).Decode(into)
	return int64(reader.BytesRead()), err == nil
}

// leaves lists the stored columns.
func leaves(footer *format.FileMetaData) (columns []*format.SchemaElement) {
	for i := range footer.Schema {
		if footer.Schema[i].NumChildren.V == 0 {
			columns = append(columns, &footer.Schema[i])
		}
	}
	return columns
}

// valueBytes is about the memory that a decoded value takes, with its two levels.
func valueBytes(column *format.SchemaElement) int64 {
	widths := map[format.Type]int32{
		format.Boolean: 1, format.Int32: 4, format.Float: 4, format.Int64: 8, format.Double: 8, format.Int96: 12,
		format.ByteArray: 22, format.FixedLenByteArray: column.TypeLength.V,
	}
	return int64(widths[column.Type.V]) + 2
}

// simplify rewrites a footer so that the library reads each column, and as a type that tables have.
func simplify(footer *format.FileMetaData) {
	// The Arrow types that a writer had, such as dictionaries, would only have to be undone.
	footer.KeyValueMetadata = slices.DeleteFunc(footer.KeyValueMetadata, func(pair format.KeyValue) bool { return pair.Key == "ARROW:schema" })
	for i, column := range leaves(footer) {
		switch column.ConvertedType {
		case thrift.New(deprecated.Enum), thrift.New(deprecated.Json):
			column.ConvertedType = thrift.New(deprecated.UTF8)
			column.LogicalType.Value = nil
		case thrift.New(deprecated.Decimal):
			if column.Precision.V > 38 { // read as bytes
				*column = format.SchemaElement{Name: column.Name, Type: column.Type, TypeLength: column.TypeLength, RepetitionType: column.RepetitionType}
			}
		}
		// The library has the delta encoding only for byte arrays of any length, which are laid out alike.
		isOther := func(group format.RowGroup) bool { return !isAllDelta(group.Columns[i].MetaData.Encoding) }
		if column.Type.V == format.FixedLenByteArray && len(footer.RowGroups) > 0 && !slices.ContainsFunc(footer.RowGroups, isOther) {
			column.Type.V = format.ByteArray
			column.LogicalType.Value = nil
			for _, group := range footer.RowGroups {
				group.Columns[i].MetaData.Type = format.ByteArray
			}
		}
	}
}

func isAllDelta(encodings []format.Encoding) bool {
	isOther := func(e format.Encoding) bool {
		return e == format.Plain || e == format.RLEDictionary || e == format.ByteStreamSplit
	}
	return slices.Contains(encodings, format.DeltaByteArray) && !slices.ContainsFunc(encodings, isOther)
}
