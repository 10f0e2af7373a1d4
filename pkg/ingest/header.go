package ingest

import (
	"cmp"
	"fmt"
	"math"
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

// isTitle reports whether a record above the table may be a remark. A flag for the header speaks
// of the first record that is as wide as the table.
func (s sample) isTitle(fields []string, header Header) bool {
	switch {
	case isComment(fields) && len(fields) != s.width, s.separator == blanks && fields[0] == "#":
		return true
	case header == HeaderNo || isNumber(fields[0]) || slices.ContainsFunc(fields, isReserved):
		return false
	default:
		return 2*len(fields) <= s.width || header != HeaderYes && s.width > 1 && isBlank(fields[1:])
	}
}

// countTitles says how many records stand above the table.
func (s sample) countTitles(header Header) int {
	count, setApart := 0, 0
	for count+1 < len(s.records) && s.isTitle(s.records[count].fields, header) {
		count++
		if s.records[count-1].nextLine < s.records[count].line {
			setApart = count
		}
	}
	// Several names right above the rows are the header that the flag speaks of, even if too few.
	isNames := func(r record) bool { return len(r.fields) > 1 && !isComment(r.fields) }
	if i := slices.IndexFunc(s.records[setApart:count], isNames); i >= 0 && header == HeaderYes {
		return setApart + i
	}
	return count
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
	hasIndex := strings.TrimSpace(first.fields[0]) == "" && !slices.ContainsFunc(first.fields, isPlainDecimal)
	isNamed := hasIndex || slices.ContainsFunc(first.fields, isReserved)
	headsNumbers := slices.ContainsFunc(rest, func(r record) bool { return hasWordAboveNumber(first.fields, r.fields) })
	if line := s.doubtfulTitle(); line > 0 && !isNamed && !headsNumbers && !slices.ContainsFunc(first.fields, isKnownName) {
		return "", fmt.Errorf("line %d: it could be a title, a header or data; say which with --header yes or --header no", line)
	}
	switch {
	case hasIndex || !slices.ContainsFunc(first.fields, isNumberLike):
		return HeaderYes, nil
	case isNamed:
		if headsNumbers || len(rest) == 0 || hasNumberedNames(first) || isScale(first, rest) {
			return HeaderYes, nil
		}
	case slices.Equal(first.fields, batch.Map(batch.Range(max(2, len(first.fields))), strconv.Itoa)): // as pandas numbers columns
		if len(first.fields) >= 8 || len(first.fields) > 2 && isWholeAboveFractions(first, rest) {
			return HeaderYes, nil
		}
	case !headsNumbers && !isScale(first, rest):
		return HeaderNo, nil
	}
	return "", fmt.Errorf("line %d: it could be a header or data; say which with --header yes or --header no", first.line)
}

// isNumberLike also accepts such as 007 and 5%, but not R's ...1.
func isNumberLike(field string) bool {
	return isNumber(field) || resemblesNumber(field) && !isRowIndex(field)
}

// hasNumberedNames accepts such as 0,1,2,label from pandas, and id,2019,2021.
func hasNumberedNames(first record) bool {
	if strings.EqualFold(strings.TrimSpace(first.fields[0]), table.ID) && first.isWhole() {
		return true
	}
	numbers := slices.DeleteFunc(slices.Clone(first.fields), func(field string) bool { return !isNumberLike(field) })
	return slices.Equal(numbers, batch.Map(batch.Range(len(numbers)), strconv.Itoa))
}

// hasWordAboveNumber takes such as 5% for a word above a number, and for a number beside a word.
func hasWordAboveNumber(above, below []string) bool {
	for i := range min(len(above), len(below)) {
		if !isWord(above[i]) {
			continue
		}
		if isNumber(below[i]) || isWord(below[i]) && isNumberLike(above[i]) != isNumberLike(below[i]) {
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

func isFraction(field string) bool { return strings.ContainsAny(field, ".,") && isNumber(field) }

func (r record) isWhole() bool { return !slices.ContainsFunc(r.fields, isFraction) }

func isWholeAboveFractions(first record, rest []record) bool {
	return first.isWhole() && 2*len(slices.DeleteFunc(slices.Clone(rest), record.isWhole)) > len(rest)
}

// isScale reports whether the numbers of the first row may be names, such as years or wavelengths:
// they are distinct, and unlike the rows below. Less is asked of those that rise or fall all along.
func isScale(first record, rest []record) bool {
	values := first.numbers()
	if len(values) == 0 || len(slices.Compact(slices.Sorted(slices.Values(values)))) < len(values) {
		return false
	}
	if len(values) > 1 && isUnlikeEveryColumn(first, rest) {
		return true
	}
	if !slices.IsSorted(values) && !slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) }) {
		return false
	}
	isIrregular := func(r record) bool { return !isRegular(r.numbers()) }
	isUnlikeRest := len(rest) == 0 || slices.ContainsFunc(rest, isIrregular)
	return isWholeAboveFractions(first, rest) || isUnlikeRest && (len(values) >= 6 || isRegular(values))
}

func isUnlikeEveryColumn(first record, rest []record) bool {
	for i, field := range first.fields {
		value, ok := table.ParseNumber(strings.TrimSpace(field))
		if !ok {
			continue
		}
		var column record
		fractions := 0
		for _, r := range rest {
			if i >= len(r.fields) {
				continue
			}
			column.fields = append(column.fields, r.fields[i])
			if isFraction(r.fields[i]) {
				fractions++
			}
		}
		isAboveFractions := !isFraction(field) && 2*fractions > len(rest)
		if !isAboveFractions && !isFarOutside(value, slices.DeleteFunc(column.numbers(), math.IsNaN)) {
			return false
		}
	}
	return true
}

// isFarOutside asks for a gap as wide as the range of a full sample, and a wider one from fewer values.
func isFarOutside(value float64, others []float64) bool {
	if len(others) == 0 {
		return false
	}
	low, high := slices.Min(others), slices.Max(others)
	spread := cmp.Or(high-low, math.Abs(high), 1)
	gap := spread * sampleSize / float64(len(others))
	return value < low-gap || value > high+gap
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
	isFlagged := strings.HasPrefix(strings.ToLower(options.IDColumn), inventedPrefix) || strings.EqualFold(options.KeywordsColumn, names[0]) || slices.Contains(options.TextColumns, names[0])
	if len(first) > 1 && isWord(first[0]) && !resemblesNumber(first[0]) && !table.IsJSONArray(first[0]) && !isFlagged {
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
			names[i] = unnamed(i, header.fields)
		}
		if seen[names[i]] {
			return nil, fmt.Errorf("line %d: two columns are named %q", header.line, names[i])
		}
		seen[names[i]] = true
	}
	return names, nil
}

// unnamed names a column as pandas does, also in a table that pandas has saved more than once.
func unnamed(place int, taken []string) string {
	stem := table.UnnamedPrefix + strconv.Itoa(place)
	name := stem
	for n := 1; place == 0 && slices.Contains(taken, name); n++ {
		name = stem + "." + strconv.Itoa(n)
	}
	return name
}
