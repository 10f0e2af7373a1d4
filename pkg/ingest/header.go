package ingest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gossipdex/pkg/table"
)

// isKnownName accepts the names by which columns are found without a flag.
func isKnownName(field string) bool {
	field = strings.TrimSpace(field)
	return isReserved(field) || isIDName(field) || slices.Contains(keywordNames, strings.ToLower(field))
}

func countNumbers(fields []string) int {
	n := 0
	for _, field := range fields {
		if isNumber(field) {
			n++
		}
	}
	return n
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
	case isNamed || countNumbers(first.fields) == 0:
		return HeaderYes, nil
	case countsFromZero(first.fields): // as pandas numbers columns
		if len(first.fields) >= 8 || len(first.fields) > 2 && isWholeAboveFractions(first.fields, rest) {
			return HeaderYes, nil
		}
	case !headsNumbers && !isScale(first.fields, rest):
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

func countsFromZero(fields []string) bool {
	for i, field := range fields {
		if field != strconv.Itoa(i) {
			return false
		}
	}
	return len(fields) > 1
}

// isWholeAboveFractions reports whether the numbers of a row are all whole, and most below them are not.
func isWholeAboveFractions(first []string, rest []record) bool {
	balance := 0
	for i, field := range first {
		if !isNumber(field) {
			continue
		}
		if strings.ContainsAny(field, ".,") {
			return false
		}
		for _, r := range rest {
			if i < len(r.fields) && strings.ContainsAny(r.fields[i], ".,") {
				balance++
			} else {
				balance--
			}
		}
	}
	return balance > 0
}

// isScale reports whether the numbers of the first row may be names, such as years or wavelengths:
// they rise or fall all along, in a way that the rows below do not.
func isScale(first []string, rest []record) bool {
	isOrdered, isRegular := trend(first)
	isUnlikeRest := len(rest) == 0 || slices.ContainsFunc(rest, func(r record) bool {
		_, isRegular := trend(r.fields)
		return !isRegular
	})
	return isOrdered && isWholeAboveFractions(first, rest) || isRegular && isUnlikeRest
}

// trend reports whether the numbers of a row rise or fall all along, and whether chance would
// hardly do that: they are many, or evenly spaced, or successive years.
func trend(fields []string) (isOrdered, isRegular bool) {
	var values, steps []float64
	for _, field := range fields {
		if value, ok := table.ParseNumber(strings.TrimSpace(field)); ok {
			values = append(values, value)
		}
	}
	for i := 1; i < len(values); i++ {
		steps = append(steps, values[i]-values[i-1])
	}
	if len(steps) == 0 {
		return true, false
	}
	least, most := slices.Min(steps), slices.Max(steps)
	isOrdered = least > 0 || most < 0
	return isOrdered, isOrdered && (len(values) >= 6 || least == most && (len(values) > 2 || least == 1 && values[0] >= 1000))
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
