package parquetio

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"gossipdex/pkg/table/internal/zstdio"
)

// Writer writes a Parquet file without seeking: a row group for each record, and in it one zstd
// page with a checksum for each column.
type Writer struct {
	out     io.Writer
	written int64
	footer  format.FileMetaData
	columns []column
}

// column is a leaf of the schema being written.
type column struct {
	element format.SchemaElement
	path    []string
}

// NewWriter starts a file.
func NewWriter(out io.Writer, schema *arrow.Schema) (*Writer, error) {
	w := &Writer{out: out, footer: format.FileMetaData{Version: 1, CreatedBy: "gossipdex", RowGroups: []format.RowGroup{}}}
	for i, key := range schema.Metadata().Keys() {
		w.footer.KeyValueMetadata = append(w.footer.KeyValueMetadata, format.KeyValue{Key: key, Value: schema.Metadata().Values()[i]})
	}
	if err := w.describeGroup(format.SchemaElement{Name: "schema"}, schema.Fields(), nil); err != nil {
		return nil, err
	}
	return w, w.put([]byte(Magic))
}

func (w *Writer) describeGroup(group format.SchemaElement, fields []arrow.Field, path []string) error {
	if len(fields) == 0 {
		return fmt.Errorf("%q has no fields, which Parquet cannot hold", group.Name)
	}
	group.NumChildren = thrift.New(int32(len(fields)))
	w.footer.Schema = append(w.footer.Schema, group)
	for _, f := range fields {
		if err := w.describe(f, append(slices.Clip(path), f.Name)); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) describe(f arrow.Field, path []string) error {
	e := format.SchemaElement{Name: f.Name, RepetitionType: thrift.New(format.Optional)}
	switch t := f.Type.(type) {
	case *arrow.StructType:
		return w.describeGroup(e, t.Fields(), path)
	case arrow.ListLikeType:
		e.NumChildren, e.ConvertedType, e.LogicalType.Value = thrift.New[int32](1), thrift.New(deprecated.List), &format.ListType{}
		w.footer.Schema = append(w.footer.Schema, e)
		repeated := format.SchemaElement{Name: "list", RepetitionType: thrift.New(format.Repeated)}
		return w.describeGroup(repeated, []arrow.Field{{Name: "element", Type: t.Elem()}}, append(path, repeated.Name))
	}
	leaf := leafElement(f.Type)
	leaf.Name, leaf.RepetitionType = e.Name, e.RepetitionType
	w.footer.Schema, w.columns = append(w.footer.Schema, leaf), append(w.columns, column{leaf, path})
	return nil
}

// Prepare encodes a record, and returns the function that writes it. Calls to Prepare may overlap.
func (w *Writer) Prepare(record arrow.Record) (commit func() error, err error) {
	group := format.RowGroup{NumRows: record.NumRows()}
	var body []byte
	emit := func(data arrow.Array, all []entry, depth uint8) {
		chunk, page, pageErr := w.columns[len(group.Columns)].encode(data, all, depth)
		chunk.DataPageOffset = int64(len(body))
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: chunk})
		group.TotalByteSize += chunk.TotalUncompressedSize
		body, err = append(body, page...), cmp.Or(err, pageErr)
	}
	for _, data := range record.Columns() {
		rows := make([]entry, data.Len())
		for i := range rows {
			rows[i].row = int32(i)
		}
		shred(data, rows, 0, emit)
	}
	return func() error {
		for i := range group.Columns {
			group.Columns[i].MetaData.DataPageOffset += w.written
		}
		w.footer.RowGroups = append(w.footer.RowGroups, group)
		w.footer.NumRows += group.NumRows
		return w.put(body)
	}, err
}

func (c column) encode(data arrow.Array, all []entry, depth uint8) (chunk format.ColumnMetaData, page []byte, err error) {
	var plain []byte
	if depth > 0 {
		plain = appendLevels(plain, all, func(e entry) uint8 { return e.repetition })
	}
	plain = appendLevels(plain, all, func(e entry) uint8 { return e.definition })
	if plain = appendValues(plain, data, all, c.element); max(len(plain), len(all)) > math.MaxInt32 {
		return chunk, nil, errTooLarge
	}
	stored := zstdio.Append(nil, plain)
	header, err := thrift.Marshal(compact, &format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(len(plain)), CompressedPageSize: int32(len(stored)), CRC: int32(crc32.ChecksumIEEE(stored)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(len(all)), Encoding: format.Plain, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	return format.ColumnMetaData{
		Type: c.element.Type.V, Encoding: []format.Encoding{format.Plain, format.RLE}, PathInSchema: c.path, Codec: format.Zstd,
		NumValues: int64(len(all)), TotalUncompressedSize: int64(len(header) + len(plain)), TotalCompressedSize: int64(len(header) + len(stored)),
	}, append(header, stored...), err
}

func (w *Writer) put(data []byte) error {
	n, err := w.out.Write(data)
	w.written += int64(n)
	return err
}

// Close writes the footer. Without it, readers report the file as cut short.
func (w *Writer) Close() error {
	footer, err := thrift.Marshal(compact, &w.footer)
	if err != nil {
		return err
	}
	return w.put(append(le.AppendUint32(footer, uint32(len(footer))), Magic...))
}
