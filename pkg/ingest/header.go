package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gossipdex/internal/batch"
	"gossipdex/pkg/table"
)

// isKnownName accepts the names by which columns are found without a flag.
func isKnownName(field string) bool {
	field = strings.TrimSpace(field)
	return isReserved(field) || isIDName(field) || slices.Contains(keywordNames, strings.ToLower(field))
}

func isComment(fields []string) bool { return strings.HasPrefix(fields[0], "#") }

// isTitle reports whether a record above a table of some width may be a remark. A flag for the
// header speaks of the first record that is as wide as the table.
func isTitle(fields []string, width int, header Header) bool {
	switch {
	case isComment(fields) && len(fields) != width:
		return true
	case header == HeaderNo || isNumber(fields[0]) || slices.ContainsFunc(fields, isReserved):
		return false
	default:
		return 2*len(fields) <= width || header != HeaderYes && width > 1 && isBlank(fields[1:])
	}
}

// doubtfulTitle returns the line of a title that could be a row of the table, or 0. Comments cannot,
// nor can shorter rows that a blank line sets apart.
func (s sample) doubtfulTitle() (line int) {
	for _, title := range s.titles {
		isSetApart := s.titles[len(s.titles)-1].nextLine < s.line() && !title.fits(s.width)
		if !isComment(title.fields) && !isSetApart {
			return title.line
		}
	}
	return 0
}

// findHeader says whether the first record names the columns. That record alone decides: the rows
// below it can only raise a doubt, so that one more of them never changes how the others are read.
func (s sample) findHeader() (Header, error) {
	first, rest := s.records[0], s.records[1:]
	isNamed := slices.ContainsFunc(first.fields, isReserved) || strings.TrimSpace(first.fields[0]) == "" && !slices.ContainsFunc(first.fields, isPlainDecimal)
	headsNumbers := slices.ContainsFunc(rest, func(r record) bool { return hasWordAboveNumber(first.fields, r.fields) })
	if line := s.doubtfulTitle(); line > 0 && !isNamed && !headsNumbers && !slices.ContainsFunc(first.fields, isKnownName) {
		return "", fmt.Errorf("line %d: it could be a title, a header or data; say which with --header yes or --header no", line)
	}
	switch {
	case isNamed || len(first.numbers()) == 0:
		return HeaderYes, nil
	case slices.Equal(first.fields, batch.Map(batch.Range(max(2, len(first.fields))), strconv.Itoa)): // as pandas numbers columns
		if len(first.fields) >= 8 || len(first.fields) > 2 && isWholeAboveFractions(first, rest) {
			return HeaderYes, nil
		}
	case !headsNumbers && !isScale(first, rest):
		return HeaderNo, nil
	}
	return "", fmt.Errorf("line %d: it could be a header or data; say which with --header yes or --header no", first.line)
}

func hasWordAboveNumber(above, below []string) bool {
	for i := range min(len(above), len(below)) {
		if isNumber(below[i]) && isWord(above[i]) {
			return true
		}
	}
	return false
}

func (r record) numbers() (values []float64) {
	for _, field := range r.fields {
		if value, ok := table.ParseNumber(strings.TrimSpace(field)); ok {
			values = append(values, value)
		}
	}
	return values
}

func (r record) isWhole() bool {
	return !slices.ContainsFunc(r.fields, func(field string) bool { return strings.ContainsAny(field, ".,") && isNumber(field) })
}

func isWholeAboveFractions(first record, rest []record) bool {
	return first.isWhole() && 2*len(slices.DeleteFunc(slices.Clone(rest), record.isWhole)) > len(rest)
}

// isScale reports whether the numbers of the first row may be names, such as years or wavelengths:
// they rise or fall all along, and are unlike the rows below.
func isScale(first record, rest []record) bool {
	values := first.numbers()
	isOrdered := slices.IsSorted(values) || slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) })
	if !isOrdered || len(slices.Compact(first.numbers())) < len(values) {
		return false
	}
	isIrregular := func(r record) bool { return !isRegular(r.numbers()) }
	isUnlikeRest := len(rest) == 0 || slices.ContainsFunc(rest, isIrregular)
	return isWholeAboveFractions(first, rest) || isUnlikeRest && (len(values) >= 6 || isRegular(values))
}

// isRegular accepts successive years, and three or more evenly spaced numbers.
func isRegular(values []float64) bool {
	for i := 2; i < len(values); i++ {
		if values[i]-values[i-1] != values[1]-values[0] {
			return false
		}
	}
	return len(values) > 2 || len(values) == 2 && values[0] >= 1000 && values[1] == values[0]+1
}

// inventedPrefix starts the column names of a file without a header.
const inventedPrefix = "column_"

// inventNames takes a first column that starts with a word for the id, unless a flag names it otherwise.
func inventNames(first []string, options Options) []string {
	names := make([]string, len(first))
	for i := range names {
		names[i] = inventedPrefix + strconv.Itoa(i+1)
	}
	isFlagged := strings.HasPrefix(strings.ToLower(options.IDColumn), inventedPrefix) || strings.EqualFold(options.KeywordsColumn, names[0])
	if len(first) > 1 && isWord(first[0]) && !resemblesNumber(first[0]) && !isJSONArray(first[0]) && !isFlagged {
		names[0] = table.ID
	}
	return names
}

func cleanNames(header record) ([]string, error) {
	names := make([]string, len(header.fields))
	seen := map[string]bool{}
	for i, field := range header.fields {
		names[i] = table.RestoreCSVText(strings.TrimSpace(field))
		if names[i] == "" {
			names[i] = table.UnnamedPrefix + strconv.Itoa(i)
		}
		if seen[names[i]] {
			return nil, fmt.Errorf("line %d: two columns are named %q", header.line, names[i])
		}
		seen[names[i]] = true
	}
	return names, nil
}
