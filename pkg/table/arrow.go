package table

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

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
	t, err := describedBy(name, reader)
	if err != nil {
		return Table{}, err
	}
	return t.withRecords(reader).withPandasIndex(reader.Schema().Metadata(), -1)
}

// describedBy returns a table that has no batches yet.
func describedBy(name string, reader *arrowio.Reader) (Table, error) {
	meta, err := metaFromArrow(reader.Schema().Metadata())
	if err != nil {
		return Table{}, files.WithPath(name, err)
	}
	empty, err := emptyBatch(reader.Schema(), reader.IsFile())
	if err != nil {
		return Table{}, files.WithPath(name, err)
	}
	return Table{Name: name, Meta: meta, Schema: empty.From(Origin{File: name})}, nil
}

func (t Table) withRecords(reader *arrowio.Reader) Table {
	t.Batches = func(yield func(Batch, error) bool) {
		for record, err := range reader.Records() {
			if err != nil {
				yield(Batch{}, files.WithPath(t.Name, err))
				return
			}
			for batch, err := range t.Schema.batchesOf(record) {
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
	return t.FromFile(t.Name)
}

// batchesOf gives a record the types of the schema b. It cuts one that is far above BatchBytes,
// as polars writes them, so that later stages work on all cores and in little memory.
func (b Batch) batchesOf(record arrow.Record) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		whole := b.Columns()
		size := 0
		for i, data := range record.Columns() {
			t := whole[i].data.DataType()
			whole[i].categories = whole[i].categories.listing(data, t)
			var err error
			if !isView(data) {
				data, err = retype(data, t)
			}
			if err != nil {
				yield(Batch{}, b.Errorf(-1, "column %q: %w", whole[i].name, err))
				return
			}
			whole[i].data = data
			size += sizeOf(data.Data()) + denseCoordinates(data)
		}
		rows := int(record.NumRows())
		step := rows
		if pieces := size / max(BatchBytes, len(whole)<<12); pieces > 4 { // columns of a few bytes are slow too
			step = max(1, rows/pieces)
		}
		for lo := 0; lo < rows && len(whole) > 0; lo += step {
			columns := slices.Clone(whole)
			for i, c := range whole {
				if isView(c.data) || step < rows {
					columns[i].data = take(c.data, sequence(lo, min(lo+step, rows)))
				}
				if isView(c.data) {
					columns[i].data, _ = retype(columns[i].data, b.columns[i].data.DataType()) // at most to an extension
				}
			}
			if !yield(NewBatch(columns...), nil) {
				return
			}
		}
	}
}

// isView tells the arrays that may hold more text than a plain one can, and so are converted piece by piece.
func isView(data arrow.Array) bool {
	_, ok := data.DataType().(arrow.BinaryViewDataType)
	return ok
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

func emptyBatch(schema *arrow.Schema, isFile bool) (Batch, error) {
	var columns []Column
	for i, field := range schema.Fields() {
		if field.Name == "" {
			field.Name = fmt.Sprint(UnnamedPrefix, i)
		}
		if len(schema.FieldIndices(field.Name)) > 1 {
			return Batch{}, fmt.Errorf("two columns are named %q", field.Name)
		}
		t, err := plainType(field)
		if err != nil {
			return Batch{}, fmt.Errorf("column %q: %w", field.Name, err)
		}
		columns = append(columns, Column{name: field.Name, data: nulls(t, 0), categories: categoriesOf(field, isFile)})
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
	isFile     bool
	schema     Batch
	// dictionaries last for a file, and for one batch of a stream.
	dictionaries dictionaries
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
	w, err := arrowio.NewWriter(out, schema.emptyRecord(&metadata), isFile)
	return arrowWriter{Writer: w, isFile: isFile, schema: schema, dictionaries: newDictionaries(schema)}, err
}

func (w arrowWriter) Prepare(b Batch) (func() error, error) {
	switch {
	case b.Rows() == 0:
		return func() error { return nil }, nil
	case w.isSeekable:
		return w.PrepareSeekable(b.record(nil))
	case w.dictionaries != nil:
		return func() error { return w.writeCoded(b) }, nil
	default:
		return w.Writer.Prepare(b.record(nil))
	}
}

func (w arrowWriter) writeCoded(b Batch) error {
	if !w.isFile {
		w.dictionaries = newDictionaries(w.schema)
	}
	record, err := w.dictionaries.record(b, nil)
	if err != nil {
		return err
	}
	return w.WriteCoded(record)
}
