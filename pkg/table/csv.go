package table

import (
	"io"
	"strings"
)

func newCSVWriter(out io.Writer, meta Meta, schema Batch) (Writer, error) {
	complete := stateSimilarity(meta, schema)
	header := appendCSVHeader(nil, complete(schema))
	return &lineWriter{out: out, complete: complete, header: header, appendRow: appendCSVRow}, nil
}

func appendCSVHeader(dst []byte, schema Batch) []byte {
	for i, c := range schema.columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendCSVField(dst, escapeFormula(c.name))
	}
	return append(dst, '\n')
}

// appendCSVRow writes lists and structs as JSON.
func appendCSVRow(dst []byte, b Batch, row int) []byte {
	start := len(dst)
	for i, c := range b.columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch {
		case c.IsNull(row):
		case c.IsNumber():
			dst = appendNumber(dst, c.data, row)
		case isNested(c.data.DataType()):
			dst = appendCSVField(dst, string(appendJSON(nil, c.data, row)))
		case c.IsJSON():
			dst = appendCSVField(dst, escapeFormula(JSONText(scalarText(c.data, row))))
		default:
			dst = appendCSVField(dst, escapeFormula(scalarText(c.data, row)))
		}
	}
	if len(b.columns) == 1 && len(dst) == start {
		return append(dst, `""`...) // readers skip a blank line
	}
	return dst
}

func appendCSVField(dst []byte, s string) []byte {
	if strings.ContainsAny(s, ",;|\t\"\r\n") || strings.TrimSpace(s) != s {
		s = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	return append(dst, s...)
}

func startsFormula(s string) bool {
	s = strings.TrimLeft(s, "' ")
	return s != "" && strings.IndexByte("=+-@\t\r", s[0]) >= 0
}

// isSignedNumber accepts such as -1.50, -1e3 and +33 1 23, in which there is nothing to run.
func isSignedNumber(s string) bool {
	s = strings.TrimLeft(s, " ")
	if s[0] != '+' && s[0] != '-' {
		return false
	}
	_, isNumber := ParseNumber(s)
	return isNumber && s[1] <= '9' || strings.Trim(s[1:], "0123456789., %") == ""
}

// escapeFormula puts an apostrophe before text that a spreadsheet would run as a formula.
func escapeFormula(s string) string {
	if startsFormula(s) && !isSignedNumber(s) {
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
