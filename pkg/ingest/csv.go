package ingest

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// blanks is the separator of files whose fields lie between runs of white space.
const blanks = ' '

// csvLayout is what sniffCSV learns of a delimited file.
type csvLayout struct {
	separator byte
	names     []string
	// firstLine is where the data starts, below titles and the header.
	firstLine int
}

func (l csvLayout) split(c chunk) (sheet, error) {
	for ; c.firstLine < l.firstLine && c.text != ""; c.firstLine++ {
		_, c.text, _ = strings.Cut(c.text, "\n")
	}
	if l.separator != blanks {
		if s, ok := l.splitIntegers(c); ok {
			return s, nil
		}
	}
	width := len(l.names)
	rows := min(strings.Count(c.text, "\n"), len(c.text)/width) + 1
	s := sheet{names: l.names, columns: make([][]string, width)}
	cells := make([]string, width*rows)
	for i := range s.columns {
		s.columns[i] = cells[i*rows:][:0:rows]
	}
	err := c.records(l.separator, func(line int, fields []string) error {
		if len(fields) < width || !isBlank(fields[width:]) {
			return fmt.Errorf("line %d: it has %d fields, but the table has %d columns (it starts %.30q)", line, len(fields), width, fields[0])
		}
		for i, field := range fields[:width] {
			s.columns[i] = append(s.columns[i], field)
		}
		s.lines = append(s.lines, line)
		return nil
	})
	if err != nil {
		return sheet{}, err
	}
	return s, nil
}

func isBlank(fields []string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return strings.TrimSpace(field) != "" })
}

// records calls visit on each record that is not blank. It reuses fields.
func (c chunk) records(separator byte, visit func(line int, fields []string) error) error {
	if separator != blanks && strings.Contains(c.text, `"`) {
		return c.quotedRecords(separator, visit)
	}
	var fields []string
	for line, text := range c.lines() {
		fields = splitFields(fields[:0], text, separator)
		if isBlank(fields) {
			continue
		}
		if err := visit(line, fields); err != nil {
			return err
		}
	}
	return nil
}

// splitFields is several times quicker than encoding/csv on the short fields of numeric tables.
func splitFields(fields []string, text string, separator byte) []string {
	if separator == blanks {
		return slices.AppendSeq(fields, strings.FieldsSeq(text))
	}
	start := 0
	for i := range len(text) {
		if text[i] == separator {
			fields = append(fields, text[start:i])
			start = i + 1
		}
	}
	return append(fields, text[start:])
}

func (c chunk) quotedRecords(separator byte, visit func(line int, fields []string) error) error {
	reader := csv.NewReader(strings.NewReader(c.text))
	reader.Comma = rune(separator)
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t'
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("line %d: %w", c.firstLine+parseErr.StartLine-1, parseErr.Err)
		}
		if isBlank(fields) {
			continue
		}
		line, _ := reader.FieldPos(0)
		if err := visit(c.firstLine+line-1, fields); err != nil {
			return err
		}
	}
}
