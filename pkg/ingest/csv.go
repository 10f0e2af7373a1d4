package ingest

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// blanks is the separator of files whose fields lie between runs of white space.
const blanks = ' '

// csvLayout is what sniffCSV learns of a delimited file.
type csvLayout struct {
	separator byte
	names     []string
	// id is the column whose cells lose the spaces around them unless they are quoted, or -1.
	id int
	// firstLine is where the data starts, below titles and the header.
	firstLine   int
	hasNoHeader bool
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
	for r, err := range l.records(c) {
		if err != nil {
			return sheet{}, err
		}
		if !r.fits(width) {
			return sheet{}, fmt.Errorf("line %d: it has %d fields, but the table has %d columns (it starts %.30q)", r.line, len(r.fields), width, r.fields[0])
		}
		for i, field := range r.fields[:width] {
			s.columns[i] = append(s.columns[i], field)
		}
		s.lines = append(s.lines, r.line)
	}
	return s, nil
}

// record is one row of a delimited file, from line up to nextLine.
type record struct {
	line, nextLine int
	fields         []string
}

func (r record) fits(width int) bool { return len(r.fields) >= width && isBlank(r.fields[width:]) }

func isBlank(fields []string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return strings.TrimSpace(field) != "" })
}

// records yields the records that are not blank. It reuses their fields.
func (l csvLayout) records(c chunk) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		r := record{nextLine: c.firstLine}
		for text := c.text; text != ""; {
			r.line = r.nextLine
			var rest string
			var err error
			r.fields, rest, err = l.cutRecord(r.fields[:0], text)
			if err != nil {
				yield(r, fmt.Errorf("line %d: %w", r.line, err))
				return
			}
			read := text[:len(text)-len(rest)]
			r.nextLine += strings.Count(strings.TrimSuffix(read, "\n"), "\n") + 1
			text = rest
			if !l.isSkipped(r, read) && !yield(r, nil) {
				return
			}
		}
	}
}

// isSkipped spares quoted spaces, and the "" that stands for a missing value in a table of one column.
func (l csvLayout) isSkipped(r record, text string) bool {
	if !isBlank(r.fields) {
		return false
	}
	return !strings.Contains(text, `"`) || len(l.names) != 1 && strings.Join(r.fields, "") == ""
}

var (
	errOpenQuote  = errors.New("a quote is never closed")
	errAfterQuote = errors.New("text follows a closing quote; a quote within quotes is written twice")
)

// cutRecord appends the fields of the first record in text. Unlike encoding/csv it keeps a quoted
// field byte for byte, and takes a quote within an unquoted field without forgiving an open one.
func (l csvLayout) cutRecord(fields []string, text string) (_ []string, rest string, err error) {
	line, rest, _ := strings.Cut(text, "\n")
	if l.separator == blanks {
		return appendBlankSeparated(fields, line), rest, nil
	}
	for lineBytes := len(line); ; {
		end := strings.IndexByte(text[:lineBytes], l.separator)
		if end < 0 {
			end = len(strings.TrimRight(text[:lineBytes], "\r"))
		}
		field := text[:end]
		if len(fields) == l.id {
			field = strings.TrimSpace(field)
		}
		if strings.HasPrefix(strings.TrimLeft(field, " "), `"`) {
			quoted, length, err := cutQuoted(text, l.separator)
			switch {
			case err == nil:
				field, end = quoted, length
			case l.separator != '\t' || !errors.Is(err, errAfterQuote) || length > end:
				return fields, "", err // only TSV is often written without quoting
			}
		}
		fields = append(fields, field)
		if end > lineBytes {
			line, rest, _ = strings.Cut(text[end:], "\n")
			lineBytes = end + len(line)
		}
		if end == lineBytes || text[end] != l.separator {
			return fields, rest, nil
		}
		text = text[end+1:]
		lineBytes -= end + 1
	}
}

// quotedOrBare matches a field between blanks. R writes a quote within quotes as \".
var quotedOrBare = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"((?:[^"\\]|""|\\.)*)"(?:\s|$)|\S+`) })

var innerQuotes = strings.NewReplacer(`""`, `"`, `\"`, `"`)

// appendBlankSeparated keeps a quoted field whole if it closes on its line. A number keeps its
// quotes, so that R's row names do not become a coordinate.
func appendBlankSeparated(fields []string, line string) []string {
	for strings.Contains(line, `"`) {
		at := quotedOrBare().FindStringSubmatchIndex(line)
		field := line[at[0]:at[1]]
		if at[2] >= 0 && !isNumber(line[at[2]:at[3]]) {
			field = innerQuotes.Replace(line[at[2]:at[3]])
		}
		fields = append(fields, field)
		line = line[at[1]:]
	}
	return slices.AppendSeq(fields, strings.FieldsSeq(line))
}

// cutQuoted reads the quoted field that starts text, and says how many bytes it takes up.
func cutQuoted(text string, separator byte) (field string, length int, err error) {
	start := strings.IndexByte(text, '"') + 1
	end := start
	for {
		next := strings.IndexByte(text[end:], '"')
		if next < 0 {
			return "", 0, errOpenQuote
		}
		end += next + 1
		if !strings.HasPrefix(text[end:], `"`) {
			break
		}
		end++
	}
	after := strings.TrimLeft(text[end:], " \r")
	if after != "" && after[0] != separator && after[0] != '\n' {
		return "", end, errAfterQuote
	}
	return strings.ReplaceAll(text[start:end-1], `""`, `"`), len(text) - len(after), nil
}

// wholeRecords returns how much of text, which is whole lines, ends outside quotes.
func (l csvLayout) wholeRecords(text string) int {
	var fields []string
	for rest := text; ; {
		quote := strings.IndexByte(rest, '"')
		if quote < 0 {
			return len(text)
		}
		start := rest[strings.LastIndexByte(rest[:quote], '\n')+1:]
		var err error
		fields, rest, err = l.cutRecord(fields[:0], start)
		if errors.Is(err, errOpenQuote) { // any other error comes again when the chunk is split
			return len(text) - len(start)
		}
	}
}
