package table

import (
	"io"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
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
		lines, w.started = append(w.header, lines...), true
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

func appendJSONRow(dst []byte, b Batch, row int) []byte {
	dst = append(dst, '{')
	for i, c := range b.columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendJSON(append(appendJSONString(dst, c.name), ':'), c.data, row)
	}
	return append(dst, '}')
}

func appendCSVHeader(dst []byte, schema Batch) []byte {
	for i, c := range schema.columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendCSVField(dst, defuse(c.name))
	}
	return append(dst, '\n')
}

// appendCSVRow writes lists and structs as JSON.
func appendCSVRow(dst []byte, b Batch, row int) []byte {
	for i, c := range b.columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		_, nested := c.data.DataType().(arrow.NestedType)
		switch {
		case c.IsNull(row):
		case c.IsNumber():
			dst = appendNumber(dst, c.data, row)
		case nested:
			dst = appendCSVField(dst, string(appendJSON(nil, c.data, row)))
		default:
			dst = appendCSVField(dst, defuse(scalarText(c.data, row)))
		}
	}
	return dst
}

func appendCSVField(dst []byte, s string) []byte {
	if strings.ContainsAny(s, ",;\t\"\r\n") {
		s = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	return append(dst, s...)
}

func startsFormula(s string) bool {
	s = strings.TrimLeft(s, "' ")
	return s != "" && strings.IndexByte("=+-@\t\r", s[0]) >= 0
}

// defuse puts an apostrophe before text that a spreadsheet would run as a formula.
func defuse(s string) string {
	if startsFormula(s) {
		return "'" + s
	}
	return s
}

// RestoreCSVText removes the apostrophe that CSV output puts before text that looks like a formula.
func RestoreCSVText(s string) string {
	if strings.HasPrefix(s, "'") && startsFormula(s) {
		return s[1:]
	}
	return s
}
