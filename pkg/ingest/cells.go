package ingest

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/tidwall/gjson"

	"gossipdex/pkg/table"
)

// smallInteger parses the commonest cell of a large table.
func smallInteger(cell string) (value int64, ok bool) {
	if cell == "" || len(cell) > 18 || cell[0] == '0' && len(cell) > 1 {
		return 0, false
	}
	for i := range len(cell) {
		digit := cell[i] - '0'
		if digit > 9 {
			return 0, false
		}
		value = 10*value + int64(digit)
	}
	return value, true
}

// exactInteger parses a whole number that would be written again as this very text.
func exactInteger(cell string) (int64, bool) {
	if value, ok := smallInteger(cell); ok {
		return value, true
	}
	digits := strings.TrimPrefix(cell, "-")
	if digits == "" || digits[0] < '1' || strings.IndexByte(digits, '.') >= 0 {
		return 0, false
	}
	value, err := strconv.ParseInt(cell, 10, 64)
	return value, err == nil
}

// isPlainDecimal recognises the commonest other cells, such as -0.25 and 2.5e-01, without parsing them.
func isPlainDecimal(cell string) bool {
	if n := len(cell) - len("e-01"); n > 0 && cell[n] == 'e' && (cell[n+1] == '-' || cell[n+1] == '+') {
		cell = cell[:n]
	}
	digits, points := strings.TrimPrefix(cell, "-"), 0
	for i := range len(digits) {
		if digits[i] == '.' {
			points++
		} else if digits[i]-'0' > 9 {
			return false
		}
	}
	return points == 1 && len(digits) > 1 && len(digits) < 200
}

func isNumber(cell string) bool {
	_, ok := table.ParseNumber(strings.TrimSpace(cell))
	return ok
}

// isWord accepts a cell that is neither a number nor stands for a missing one.
func isWord(cell string) bool { return !isNumber(cell) && !table.IsAbsent(strings.TrimSpace(cell)) }

// resemblesNumber accepts such as 007, 12 345 or 5%, which may be meant as numbers.
func resemblesNumber(cell string) bool {
	digits := strings.TrimFunc(cell, func(r rune) bool { return unicode.Is(unicode.Sc, r) || strings.ContainsRune("%()+-−", r) })
	foreign := func(r rune) bool {
		return !unicode.IsDigit(r) && !unicode.IsSpace(r) && !strings.ContainsRune(".,'’", r)
	}
	return !strings.ContainsFunc(digits, foreign) && strings.ContainsFunc(digits, unicode.IsDigit)
}

// grouped matches such as 1,234, whose comma may also group thousands.
var grouped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`) })

// isJSONFraction accepts 0.50 and 1e-05, but not 1e3 or a run of digits, which may be codes.
func isJSONFraction(cell string) bool {
	startsNumber := cell[0] == '-' || cell[0]-'0' <= 9
	return startsNumber && cell[len(cell)-1]-'0' <= 9 && strings.ContainsAny(cell[1:], ".+-") && gjson.Valid(cell)
}
