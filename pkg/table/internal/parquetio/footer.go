package parquetio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Arrow keeps its structures for footers and page headers private, so these are parquet-go's.
var compact = new(thrift.CompactProtocol)

var errEncrypted = errors.New("encrypted Parquet is not supported")

// readFooter returns a footer whose counts of rows and columns agree.
func readFooter(file *io.SectionReader) (*format.FileMetaData, error) {
	tail := make([]byte, 8)
	tailAt := file.Size() - int64(len(tail))
	_, err := file.ReadAt(tail, tailAt)
	if string(tail[4:]) == EncryptedMagic {
		return nil, errEncrypted
	}
	if err != nil || string(tail[4:]) != Magic {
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
	if footer.EncryptionAlgorithm.Value != nil {
		return nil, errEncrypted
	}
	if len(footer.Schema) == 1 {
		return nil, errors.New("it has no columns")
	}
	for _, element := range footer.Schema {
		if int(element.NumChildren.V) >= len(footer.Schema) {
			return nil, damaged("the schema claims more than it holds")
		}
		if width := element.TypeLength.V; width > 1<<16 {
			return nil, fmt.Errorf("column %q: type fixed_size_binary[%d] is not supported", element.Name, width)
		}
	}
	var rows int64
	columns := len(leaves(footer))
	for _, group := range footer.RowGroups {
		if len(group.Columns) != columns || group.NumRows < 0 {
			return nil, damaged("a row group does not fit the schema")
		}
		if slices.ContainsFunc(group.Columns, func(chunk format.ColumnChunk) bool { return chunk.FilePath != "" }) {
			return nil, errors.New("a Parquet summary of other files is not supported; name those, or their folder")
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
