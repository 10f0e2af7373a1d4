package table

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// textWriter writes aligned columns for people. It shortens long lists of numbers.
type textWriter struct {
	out    io.Writer
	schema Batch
	// transposed gives each column a line, which suits a row of figures.
	transposed bool
	widths     []int // nil until the header is written; they only grow
}

func newTextWriter(out io.Writer, meta Meta, schema Batch) (Writer, error) {
	return &textWriter{out: out, schema: schema, transposed: meta.Kind == KindFigures}, nil
}

func (w *textWriter) Prepare(b Batch) (func() error, error) {
	cells := make([][]string, b.Rows())
	for row := range cells {
		for _, c := range b.columns {
			cell := display(c.data, row)
			if w.transposed && cell == "1" && arrow.IsFloating(c.data.DataType().ID()) {
				cell = "1.00000" // a perfect share reads like the other shares
			}
			cells[row] = append(cells[row], cell)
		}
	}
	return func() error { return w.write(cells) }, nil
}

func (w *textWriter) write(cells [][]string) error {
	if w.widths == nil {
		header := w.schema.Names()
		for i, name := range header {
			header[i] = Printable(name)
		}
		cells = append([][]string{header}, cells...)
	}
	if w.transposed {
		cells = transpose(cells)
	}
	for _, row := range cells {
		for i, cell := range row {
			if i == len(w.widths) {
				w.widths = append(w.widths, 0)
			}
			w.widths[i] = max(w.widths[i], min(utf8.RuneCountInString(cell), 60))
		}
	}
	var text strings.Builder
	for _, row := range cells {
		var line []byte
		for i, cell := range row {
			line = fmt.Appendf(line, "%-*s  ", w.widths[i], cell)
		}
		text.WriteString(strings.TrimRight(string(line), " ") + "\n")
	}
	_, err := io.WriteString(w.out, text.String())
	return err
}

func (w *textWriter) Close() error { return w.write(nil) }

func transpose(rows [][]string) (columns [][]string) {
	for _, row := range rows {
		for i, cell := range row {
			if i == len(columns) {
				columns = append(columns, nil)
			}
			columns[i] = append(columns[i], cell)
		}
	}
	return columns
}

func display(data arrow.Array, row int) string {
	if (Column{data: data}).IsNull(row) {
		return ""
	}
	switch data := data.(type) {
	case *extensionArray:
		if isNested(data.DataType()) {
			return display(data.Storage(), row)
		}
		return Printable(data.ValueStr(row))
	case *array.Float32:
		return displayFloat(float64(data.Value(row)))
	case *array.Float64:
		return displayFloat(data.Value(row))
	case *array.Binary:
		return fmt.Sprintf("(%d bytes)", data.ValueLen(row))
	case *array.Struct:
		return Printable(string(appendJSON(nil, data, row)))
	case array.ListLike:
		return displayList(data, row)
	default:
		return Printable(scalarText(data, row))
	}
}

func displayList(list array.ListLike, row int) string {
	const shown = 10
	start, end := list.ValueOffsets(row)
	items, more := list.ListValues(), ""
	if isNested(items.DataType()) {
		return fmt.Sprintf("(%d items)", end-start)
	}
	if isNumber(items.DataType()) && end-start > shown {
		more = fmt.Sprintf(" … (%d in all)", end-start)
		end = start + shown - 2
	}
	var cells []string
	for i := start; i < end; i++ {
		cells = append(cells, display(items, int(i)))
	}
	return "[" + strings.Join(cells, ", ") + more + "]"
}

// displayFloat gives six significant digits, and no exponent to a large number.
func displayFloat(f float64) string {
	if size := math.Abs(f); size >= 1e5 && size < 1e15 {
		return strings.TrimSuffix(strconv.FormatFloat(f, 'f', 1, 64), ".0")
	}
	return strconv.FormatFloat(f, 'g', 6, 64)
}

// Printable escapes the characters of s that a terminal would obey rather than show.
func Printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
