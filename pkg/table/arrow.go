package table

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/apache/arrow/go/v15/arrow"

	"gossipdex/internal/files"
	"gossipdex/pkg/table/internal/arrowio"
)

// IsArrow reports whether data that starts with head is an Arrow file or stream.
func IsArrow(head []byte) bool { return arrowio.Sniff(head) }

// ReadArrow opens an Arrow file or stream. Damage that shows only at the end, such as a missing
// footer or a wrong checksum, comes as the last item of Batches.
func ReadArrow(name string, in io.Reader) (Table, error) {
	reader, err := arrowio.NewReader(in)
	if err != nil {
		return Table{}, files.WithPath(name, err)
	}
	return ofRecords(name, reader.Schema(), reader.Records())
}

func ofRecords(name string, schema *arrow.Schema, records iter.Seq2[arrow.Record, error]) (Table, error) {
	meta, err := metaFromArrow(schema.Metadata())
	if err != nil {
		return Table{}, files.WithPath(name, err)
	}
	empty, err := emptyBatch(schema)
	if err != nil {
		return Table{}, files.WithPath(name, err)
	}
	batches := func(yield func(Batch, error) bool) {
		for record, err := range records {
			if err != nil {
				yield(Batch{}, files.WithPath(name, err))
				return
			}
			for batch := range empty.batchesOf(record) {
				if !yield(batch, nil) {
					return
				}
			}
		}
	}
	return Table{Meta: meta, Schema: empty, Batches: batches}.FromFile(name), nil
}

// batchesOf gives a record the types of the schema b. It cuts one that is far above BatchBytes,
// as polars writes them, so that later stages work on all cores and in little memory.
func (b Batch) batchesOf(record arrow.Record) iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		whole := make([]arrow.Array, record.NumCols())
		size := 0
		for i, data := range record.Columns() {
			// Views may hold more text than one plain array can, so they are converted piece by piece.
			if _, isView := data.DataType().(arrow.BinaryViewDataType); !isView {
				data = plain(data, b.columns[i].data.DataType())
			}
			whole[i] = data
			size += sizeOf(data.Data())
		}
		rows := int(record.NumRows())
		step := rows
		if pieces := size / max(BatchBytes, len(whole)<<12); pieces > 4 { // columns of a few bytes are slow too
			step = max(1, rows/pieces)
		}
		for lo := 0; lo < rows && len(whole) > 0; lo += step {
			columns := b.Columns()
			for i, data := range whole {
				if _, isView := data.DataType().(arrow.BinaryViewDataType); isView || step < rows {
					data = take(data, sequence(lo, min(lo+step, rows)))
				}
				columns[i].data = data
			}
			if !yield(NewBatch(columns...)) {
				return
			}
		}
	}
}

func sizeOf(data arrow.ArrayData) (size int) {
	for _, buffer := range data.Buffers() {
		if buffer != nil {
			size += buffer.Len()
		}
	}
	for _, child := range data.Children() {
		size += sizeOf(child)
	}
	return size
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
	b := NewBatch(columns...)
	if len(b.columns) < len(columns) {
		return Batch{}, errors.New("two columns have one name")
	}
	return b, nil
}

// arrowWriter writes an Arrow file or stream.
type arrowWriter struct {
	*arrowio.Writer
	// isSeekable gives each batch a checksum of its own.
	isSeekable bool
}

func newArrowFileWriter(out io.Writer, meta Meta, schema Batch) (Writer, error) {
	return newArrowWriter(out, meta, schema, true)
}

func newArrowStreamWriter(out io.Writer, meta Meta, schema Batch) (Writer, error) {
	return newArrowWriter(out, meta, schema, false)
}

func newArrowWriter(out io.Writer, meta Meta, schema Batch, isFile bool) (arrowWriter, error) {
	metadata, err := meta.toArrow()
	if err != nil {
		return arrowWriter{}, err
	}
	w, err := arrowio.NewWriter(out, schema.record(&metadata), isFile)
	return arrowWriter{Writer: w}, err
}

func (w arrowWriter) Prepare(b Batch) (func() error, error) {
	switch {
	case b.Rows() == 0:
		return func() error { return nil }, nil
	case w.isSeekable:
		return w.PrepareSeekable(b.record(nil))
	default:
		return w.Writer.Prepare(b.record(nil))
	}
}
