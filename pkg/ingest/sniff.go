package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gossipdex/pkg/table"
)

// record is one row at the top of a delimited file.
type record struct {
	line   int
	fields []string
}

// sample is the first records of a file, as one separator cuts them.
type sample struct {
	separator byte
	records   []record
	// width is the commonest number of fields, and support how many records have it.
	width, support int
	// err is what stopped the reading early, if anything.
	err error
}

var errEnough = errors.New("the sample is full")

func takeSample(c chunk, separator byte) sample {
	s := sample{separator: separator}
	widths := map[int]int{}
	err := c.records(separator, func(line int, fields []string) error {
		s.records = append(s.records, record{line, slices.Clone(fields)})
		widths[len(fields)]++
		if n := widths[len(fields)]; n > s.support || n == s.support && len(fields) > s.width {
			s.width = len(fields)
			s.support = n
		}
		if len(s.records) == 100 {
			return errEnough
		}
		return nil
	})
	if !errors.Is(err, errEnough) {
		s.err = err
	}
	return s
}

// chooseSeparator picks the one that gives most records the same width.
func chooseSeparator(c chunk) sample {
	single := takeSample(c, ',')
	if len(single.records) > 0 && len(single.records[0].fields) == 1 && isReserved(single.records[0].fields[0]) {
		return takeSample(c, '\t')
	}
	var best sample
	for _, separator := range []byte("\t;,|") {
		if s := takeSample(c, separator); s.width > 1 && s.support > best.support {
			best = s
		}
	}
	if best.support > 0 {
		return best
	}
	if s := takeSample(c, blanks); s.width > 1 && countNumbers(s.records[len(s.records)-1].fields) >= s.width-1 {
		return s
	}
	return single
}

// sniffCSV finds the separator, the titles above the table, and the header.
func sniffCSV(c chunk, header Header) (csvLayout, error) {
	s := chooseSeparator(c)
	records := s.records
	for len(records) > 1 && isTitle(records[0].fields, s.width) {
		records = records[1:]
	}
	switch {
	case len(records) < 2 && s.err != nil:
		return csvLayout{}, s.err
	case len(records) == 0:
		return csvLayout{}, errNoRows
	case len(records[0].fields) > maxColumns:
		return csvLayout{}, errTooWide
	}
	first := records[0]
	if header != HeaderYes && header != HeaderNo {
		header = guessHeader(first.fields, records[1:])
		if header == HeaderAuto {
			return csvLayout{}, fmt.Errorf("line %d: it could be a header or data; say which with --header yes or --header no", first.line)
		}
	}
	if header == HeaderNo {
		return csvLayout{s.separator, inventNames(first.fields), first.line}, nil
	}
	names, err := cleanNames(first.fields)
	if err != nil {
		return csvLayout{}, fmt.Errorf("line %d: %w", first.line, err)
	}
	return csvLayout{s.separator, names, first.line + 1 + strings.Count(strings.Join(first.fields, ""), "\n")}, nil
}

// isTitle reports whether a record above the table is a remark rather than a header or data.
func isTitle(fields []string, width int) bool {
	if countNumbers(fields) == len(fields) || slices.ContainsFunc(fields, isReserved) && len(fields) > 1 {
		return false
	}
	isComment := strings.HasPrefix(fields[0], "#") && len(fields) != width
	isSeparatorHint := strings.EqualFold(fields[0], "sep=")
	return isComment || isSeparatorHint || width > 1 && isBlank(fields[1:]) && countNumbers(fields) == 0 || 2*len(fields) <= width
}

func countNumbers(fields []string) int {
	n := 0
	for _, field := range fields {
		if classify(field).isNumber() {
			n++
		}
	}
	return n
}

// guessHeader returns HeaderAuto if it cannot tell.
func guessHeader(first []string, rest []record) Header {
	if countNumbers(first) == 0 || slices.ContainsFunc(first, isReserved) || strings.TrimSpace(first[0]) == "" {
		return HeaderYes
	}
	wholeAboveFractions := false
	for i, field := range first {
		kind := classify(field)
		for _, r := range rest {
			if i >= len(r.fields) {
				continue
			}
			below := classify(r.fields[i])
			if kind == cellText && below.isNumber() {
				return HeaderYes
			}
			wholeAboveFractions = wholeAboveFractions || kind == cellInteger && below.isNumber() && below != cellInteger
		}
	}
	// Numbered columns, as pandas writes them, and years look like data.
	numbers := first
	if classify(first[0]) == cellText {
		numbers = first[1:]
	}
	start, counts := countsUp(numbers)
	switch {
	case !counts || start != 0 && start < 1000:
		return HeaderNo
	case start == 0 && (wholeAboveFractions && len(numbers) > 2 || len(numbers) >= 8):
		return HeaderYes
	default:
		return HeaderAuto
	}
}

// countsUp reports whether two or more fields are successive whole numbers.
func countsUp(fields []string) (start int, counts bool) {
	if len(fields) < 2 {
		return 0, false
	}
	start, _ = strconv.Atoi(fields[0])
	for i, field := range fields {
		if field != strconv.Itoa(start+i) {
			return 0, false
		}
	}
	return start, true
}

// inventedPrefix starts the column names of a file without a header.
const inventedPrefix = "column_"

func inventNames(first []string) []string {
	names := make([]string, len(first))
	for i := range names {
		names[i] = inventedPrefix + strconv.Itoa(i+1)
	}
	if len(first) > 1 && classify(first[0]) == cellText {
		names[0] = table.ID
	}
	return names
}

func cleanNames(header []string) ([]string, error) {
	names := make([]string, len(header))
	seen := map[string]bool{}
	for i, field := range header {
		names[i] = table.RestoreCSVText(strings.TrimSpace(field))
		if names[i] == "" {
			names[i] = table.UnnamedPrefix + strconv.Itoa(i)
		}
		if seen[names[i]] {
			return nil, fmt.Errorf("two columns are named %q", names[i])
		}
		seen[names[i]] = true
	}
	return names, nil
}
