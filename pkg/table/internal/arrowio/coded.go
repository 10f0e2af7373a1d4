package arrowio

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
)

// codedWriter is what a Writer keeps for records that have dictionaries.
type codedWriter struct {
	library   *ipc.Writer
	collected messageCollector
	// blocks are the footer's entries for the dictionaries.
	blocks []byte
	// grown has no rows and the latest dictionaries, if they are no longer the first.
	grown arrow.Record
}

// WriteCoded writes a record that has dictionaries. In a file, each must start with the one before it.
func (w *Writer) WriteCoded(record arrow.Record) error {
	c := &w.coded
	isFirst := c.library == nil
	if isFirst || !w.isFile {
		c.library = ipc.NewWriterWithPayloadWriter(&c.collected, ipc.WithSchema(record.Schema()), ipc.WithDictionaryDeltas(true))
	}
	if err := c.library.Write(record); err != nil {
		return err
	}
	for _, m := range c.collected.messages {
		switch m.kind() {
		case ipc.MessageDictionaryBatch:
			c.blocks = w.putBlock(c.blocks, m)
			if !isFirst && w.isFile {
				c.grown = withoutRows(record)
			}
		case ipc.MessageRecordBatch:
			_ = w.putBatch(compress(m)) // w.err keeps it
		}
		putBuffer(m.body)
	}
	c.collected.messages = nil
	return w.err
}

// withoutRows keeps no memory but that of the dictionaries.
func withoutRows(record arrow.Record) arrow.Record {
	var fields []arrow.Field
	var columns []arrow.Array
	for i, column := range record.Columns() {
		if d, ok := column.(*array.Dictionary); ok {
			fields = append(fields, record.Schema().Field(i))
			columns = append(columns, array.NewSlice(d, 0, 0))
		}
	}
	return array.NewRecord(arrow.NewSchema(fields, nil), columns, 0)
}

// finishDictionaries writes those that grew once more, whole, and lists only these in the footer.
// The deltas serve a reader that streams, but polars refuses a file whose footer has any.
func (w *Writer) finishDictionaries() error {
	grown := w.coded.grown
	if grown == nil {
		return nil
	}
	var whole messageCollector
	if err := ipc.NewWriterWithPayloadWriter(&whole, ipc.WithSchema(grown.Schema())).Write(grown); err != nil {
		return err
	}
	w.coded.blocks = nil
	for _, m := range whole.messages {
		if m.kind() == ipc.MessageDictionaryBatch {
			w.coded.blocks = w.putBlock(w.coded.blocks, m)
		}
	}
	return nil
}
