package table

import (
	"io"

	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/table/internal/arrowio"
)

// Seekable is a table of large rows that can be read one at a time, in any order and by any goroutine.
type Seekable struct {
	// Table describes it, and has no Batches.
	Table
	Rows int
	// Row reads a row below Rows, as a batch. Damage to that row or to the description is an error.
	Row func(int) (Batch, error)
	// Blob is a faster Row for a table of one binary column. The blob may lie in buffer, until that is used again.
	Blob func(row int, buffer *[]byte) ([]byte, error)
}

// WriteSeekable writes an Arrow file with a batch for each row, which OpenSeekable reads as needed.
func WriteSeekable(out io.Writer, t Table) error {
	columns := t.Schema.Columns()
	for i := range columns {
		columns[i].categories = nil // a row must load by itself
	}
	w, err := newArrowWriter(out, t.Meta, NewBatch(columns...), true)
	if err != nil {
		return err
	}
	w.isSeekable = true
	return writeAll(w, t.eachRow, 8*parallel.Workers())
}

func (t Table) eachRow(yield func(Batch, error) bool) {
	for batch, err := range t.Batches {
		if err != nil {
			yield(Batch{}, err)
			return
		}
		for row := range batch.Rows() {
			if !yield(batch.Slice(row, row+1), nil) {
				return
			}
		}
	}
}

// OpenSeekable opens a file that WriteSeekable wrote, and reports false for any other.
func OpenSeekable(name string, file *io.SectionReader) (Seekable, bool) {
	reader, ok := arrowio.OpenSeekable(file)
	if !ok {
		return Seekable{}, false
	}
	if _, err := reader.At(0); err != nil { // which vouches for the schema
		return Seekable{}, false
	}
	t, err := describedBy(name, reader.Reader)
	readRow := func(row int) (Batch, error) {
		record, err := reader.At(row)
		if err != nil {
			return Batch{}, t.Errorf("%w", err)
		}
		for batch, err := range t.Schema.batchesOf(record) {
			if err != nil || batch.Rows() == 1 {
				return batch.From(Origin{File: name, FirstRow: row}), err
			}
		}
		return Batch{}, t.Errorf("damaged Arrow data: batch %d is not one row", row)
	}
	readBlob := func(row int, buffer *[]byte) ([]byte, error) {
		blob, err := reader.Blob(row, buffer)
		return blob, files.WithPath(name, err)
	}
	return Seekable{t, reader.Len(), readRow, readBlob}, err == nil
}

// ReadSeekable reads a whole table into memory, as is the only way with a pipe.
func (t Table) ReadSeekable() (Seekable, error) {
	var rows []Batch
	for row, err := range t.eachRow {
		if err != nil {
			return Seekable{}, err
		}
		rows = append(rows, row)
	}
	t.Batches = nil
	readRow := func(row int) (Batch, error) { return rows[row], nil }
	readBlob := func(row int, buffer *[]byte) ([]byte, error) {
		blobs, err := rows[row].Columns()[0].Blobs()
		if err != nil {
			return nil, err
		}
		*buffer = append((*buffer)[:0], blobs[0]...) // which aligns it
		return *buffer, nil
	}
	return Seekable{t, len(rows), readRow, readBlob}, nil
}
