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

type parquetWriter struct{ *parquetio.Writer }

func newParquetWriter(out io.Writer, meta Meta, schema Batch) (Writer, error) {
	metadata, err := meta.toArrow()
	if err != nil {
		return nil, err
	}
	w, err := parquetio.NewWriter(out, forParquet(schema).record(&metadata))
	return parquetWriter{w}, err
}

func (w parquetWriter) Prepare(b Batch) (func() error, error) {
	if b.Rows() == 0 {
		return writeNothing, nil
	}
	return w.Writer.Prepare(forParquet(b).record(nil))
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
