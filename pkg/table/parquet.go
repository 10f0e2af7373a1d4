package table

import (
	"bytes"
	"io"

	"github.com/apache/arrow/go/v15/arrow"

	"gossipdex/internal/files"
	"gossipdex/pkg/table/internal/arrowio"
	"gossipdex/pkg/table/internal/parquetio"
)

// IsParquet reports whether data that starts with head is a Parquet file. Its first page or its
// footer opens with a control character, which a CSV header such as PAR1,PAR2 does not.
func IsParquet(head []byte) bool {
	rest, found := bytes.CutPrefix(head, []byte(parquetio.Magic))
	isEncrypted := bytes.HasPrefix(head, []byte(parquetio.EncryptedMagic)) && bytes.IndexByte(head[:min(len(head), 8)], 0) > 0
	return isEncrypted || found && (len(rest) == 0 || rest[0] < ' ' && rest[0] > '\r')
}

// ReadParquet opens a Parquet file.
func ReadParquet(name string, in *io.SectionReader) (Table, error) {
	file, err := parquetio.Open(in, BatchBytes)
	if err != nil {
		return Table{}, files.WithPath(name, err)
	}
	reader, err := arrowio.NewReader(file.Stream)
	if err != nil {
		return Table{}, files.WithPath(name, err)
	}
	t, err := describedBy(name, reader)
	if err != nil {
		return Table{}, err
	}
	t.Schema = restoreTypes(t.Schema, reader.Schema(), file)
	return t.withRecords(reader).withPandasIndex(reader.Schema().Metadata(), file.Rows)
}

// parquetWriter makes a row group of each batch, or of several small ones.
type parquetWriter struct {
	file     *parquetio.Writer
	metadata arrow.Metadata
	// stored has the types in which the columns are written, and saved those that readers are to restore.
	stored, saved Batch
	pending       []Batch
	pendingBytes  int
}

func newParquetWriter(out io.Writer, meta Meta, schema Batch) (Writer, error) {
	metadata, err := meta.toArrow()
	if err != nil {
		return nil, err
	}
	saved := schema.Columns()
	stored := schema.Columns()
	for i, c := range saved {
		t := mapType(c.data.DataType(), typeToSave)
		saved[i].data = nulls(t, 0)
		stored[i].data = nulls(mapType(t, typeToStore), 0)
		if _, isText := t.(arrow.BinaryDataType); !isText { // readers restore no other dictionaries
			saved[i].categories, stored[i].categories = nil, nil
		} else if c.categories != nil {
			stored[i].categories = &categories{categoryType: &categoryType{index: arrow.PrimitiveTypes.Int32}}
		}
	}
	w := &parquetWriter{metadata: metadata, stored: NewBatch(stored...), saved: NewBatch(saved...)}
	w.file, err = parquetio.NewWriter(out, w.stored.emptyRecord(&metadata))
	return w, err
}

func (w *parquetWriter) Prepare(b Batch) (func() error, error) {
	// A row group costs as much as thousands of values, but a split has thousands of writers that each hold this much.
	const smallestGroup, columnOverhead = 64 << 10, 256
	return func() error {
		w.pending = append(w.pending, b)
		for _, c := range b.columns {
			w.pendingBytes += sizeOf(c.data.Data()) + columnOverhead
		}
		if w.pendingBytes < smallestGroup {
			return nil
		}
		return w.flush()
	}, nil
}

func (w *parquetWriter) flush() error {
	if len(w.pending) == 0 {
		return nil
	}
	group, err := Concat(w.pending)
	w.pending, w.pendingBytes = nil, 0
	if err != nil || group.Rows() == 0 {
		return err
	}
	for i, c := range group.columns {
		if lacksFixedList(c.data.Data()) { // which pyarrow would refuse to restore
			w.saved.columns[i].data = nulls(mapType(w.saved.columns[i].data.DataType(), unfixed), 0)
		}
		group.columns[i], err = c.retyped(w.stored.columns[i].data.DataType())
		if err != nil {
			return err
		}
	}
	record, err := newDictionaries(w.stored).record(group, nil)
	if err != nil {
		return err
	}
	return w.file.Write(record)
}

func (w *parquetWriter) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	return w.file.Close(w.saved.emptyRecord(&w.metadata))
}
