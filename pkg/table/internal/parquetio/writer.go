package parquetio

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	arrow15 "github.com/apache/arrow/go/v15/arrow"
	ipc15 "github.com/apache/arrow/go/v15/arrow/ipc"

	"gossipdex/pkg/table/internal/arrowio"
)

// Writer writes a Parquet file without seeking: a row group for each record, in zstd pages whose
// frames carry checksums.
type Writer struct {
	out    io.Writer
	schema *arrow.Schema
	file   *pqarrow.FileWriter
	// encoded is passed on only after a step has succeeded, as the library ends the file when one fails.
	encoded bytes.Buffer
}

// NewWriter starts a file with the schema of an empty record.
func NewWriter(out io.Writer, empty arrow15.Record) (*Writer, error) {
	converted, err := toV18(empty)
	if err != nil {
		return nil, err
	}
	options := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Zstd), parquet.WithCompressionLevel(1),
		parquet.WithDictionaryDefault(false), parquet.WithStats(false), parquet.WithCreatedBy("gossipdex"),
	}
	for _, field := range converted.Schema().Fields() {
		if field.Type.ID() == arrow.DICTIONARY {
			options = append(options, parquet.WithDictionaryFor(field.Name, true))
		}
	}
	w := &Writer{out: out, schema: converted.Schema()}
	w.file, err = pqarrow.NewFileWriter(w.schema, &w.encoded, parquet.NewWriterProperties(options...), pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, fmt.Errorf("a column cannot be written as Parquet: %w", err)
	}
	return w, w.flush(nil)
}

func toV18(record arrow15.Record) (arrow.RecordBatch, error) {
	var stream bytes.Buffer
	if err := ipc15.NewWriter(&stream, ipc15.WithSchema(record.Schema())).Write(record); err != nil {
		return nil, err
	}
	reader, err := ipc.NewReader(&stream)
	if err != nil {
		return nil, err
	}
	return reader.Read()
}

// Write adds a row group.
func (w *Writer) Write(record arrow15.Record) error {
	converted, err := toV18(record)
	if err != nil {
		return err
	}
	return w.flush(w.file.Write(array.NewRecordBatch(w.schema, converted.Columns(), converted.NumRows())))
}

// Close writes the footer, with the schema of an empty record for Arrow's readers to restore. Without
// a footer, readers report the file as cut short.
func (w *Writer) Close(saved arrow15.Record) error {
	schema, err := arrowio.EncodeSchema(saved)
	if err != nil {
		return err
	}
	if err := w.file.AppendKeyValueMetadata(schemaKey, base64.StdEncoding.EncodeToString(schema)); err != nil {
		return err
	}
	return w.flush(w.file.Close())
}

// flush passes on what a step encoded, unless it failed.
func (w *Writer) flush(stepErr error) error {
	if stepErr != nil {
		return stepErr
	}
	_, err := w.encoded.WriteTo(w.out)
	w.encoded = bytes.Buffer{} // a split has thousands of writers
	return err
}
