package table

import (
	"io"
)

// lineWriter writes a format that has one line a row. The header waits for the first rows, so that
// a stage that fails at once does not pass an empty table on.
type lineWriter struct {
	// complete adds to a batch what other formats keep in their metadata.
	complete  func(Batch) Batch
	out       io.Writer
	header    []byte
	started   bool
	appendRow func(dst []byte, b Batch, row int) []byte
}

func (w *lineWriter) Prepare(b Batch) (func() error, error) {
	b = w.complete(b)
	var lines []byte
	for row := range b.Rows() {
		lines = append(w.appendRow(lines, b, row), '\n')
	}
	return func() error { return w.write(lines) }, nil
}

func (w *lineWriter) write(lines []byte) error {
	if !w.started {
		lines = append(w.header, lines...)
		w.started = true
	}
	_, err := w.out.Write(lines)
	return err
}

func (w *lineWriter) Close() error { return w.write(nil) }

// BrokenLine ends the CSV or JSON Lines of a stage that failed. Its open quote is wrong in both.
const BrokenLine = `"cut short: the command that wrote this table failed`

func (w *lineWriter) breakOff() {
	if w.started {
		_ = w.write([]byte(BrokenLine + "\n")) // the first error is the one to report
	}
}
