package table

import (
	"bytes"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"gossipdex/internal/files"
	"gossipdex/pkg/table/internal/parquetio"
)

// IsParquet reports whether data that starts with head is a Parquet file. Its first page or its
// footer opens with a control character, which a CSV header such as PAR1,PAR2 does not.
func IsParquet(head []byte) bool {
	rest, found := bytes.CutPrefix(head, []byte(parquetio.Magic))
	return found && (len(rest) == 0 || rest[0] < ' ' && rest[0] > '\r')
}

// ReadParquet opens a Parquet file.
func ReadParquet(name string, file *io.SectionReader) (Table, error) {
	stream, err := parquetio.AsArrow(file, BatchBytes)
	if err != nil {
		return Table{}, files.WithPath(name, err)
	}
	return ReadArrow(name, stream)
}

// parquetWriter makes a row group of each batch, or of several small ones.
type parquetWriter struct {
	file         *parquetio.Writer
	pending      []Batch
	pendingBytes int
}

func newParquetWriter(out io.Writer, meta Meta, schema Batch) (Writer, error) {
	metadata, err := meta.toArrow()
	if err != nil {
		return nil, err
	}
	file, err := parquetio.NewWriter(out, forParquet(schema).record(&metadata))
	return &parquetWriter{file: file}, err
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
	return w.file.Write(forParquet(group).record(nil))
}

func (w *parquetWriter) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	return w.file.Close()
}

// forParquet turns the types that Parquet lacks into text.
func forParquet(b Batch) Batch {
	b.columns = b.Columns()
	for i, c := range b.columns {
		b.columns[i].data = array.MakeFromData(durationsAsText(c.data.Data()))
	}
	return b
}

func durationsAsText(data arrow.ArrayData) arrow.ArrayData {
	var children []arrow.ArrayData
	for _, child := range data.Children() {
		children = append(children, durationsAsText(child))
	}
	t := data.DataType()
	switch old := t.(type) {
	case *arrow.DurationType, *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		text, _ := Column{data: array.MakeFromData(data)}.cast(arrow.BinaryTypes.String) // these are all ASCII
		return text.data.Data()
	case *arrow.ListType:
		t = arrow.ListOf(children[0].DataType())
	case *arrow.LargeListType:
		t = arrow.LargeListOf(children[0].DataType())
	case *arrow.FixedSizeListType:
		t = arrow.FixedSizeListOf(old.Len(), children[0].DataType())
	case *arrow.StructType:
		fields := old.Fields()
		for i := range fields {
			fields[i].Type = children[i].DataType()
		}
		t = arrow.StructOf(fields...)
	}
	return array.NewData(t, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}
