package ingest

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/tidwall/gjson"
)

// cellKind is what one cell looks like.
type cellKind int

const (
	cellEmpty     cellKind = iota
	cellAbsent             // NA, null and the like
	cellInteger            // as Go would print it, so that no id changes on its way through
	cellDecimal            // any other number, with a decimal point or none
	cellComma              // a number whose comma can only be a decimal mark
	cellGrouped            // such as 1,234, whose comma may also group thousands
	cellNumberish          // such as 007, 12 345 or 5%: perhaps meant as a number
	cellBool
	cellList
	cellText
	cellKinds
)

func (k cellKind) isNumber() bool { return k >= cellInteger && k <= cellGrouped }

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

// isPlainDecimal recognises the commonest other cell, such as -0.25, without parsing it.
func isPlainDecimal(cell string) bool {
	digits, points := strings.TrimPrefix(cell, "-"), 0
	for i := range len(digits) {
		if digits[i] == '.' {
			points++
		} else if digits[i]-'0' > 9 {
			return false
		}
	}
	return points == 1 && len(digits) > 1 && len(digits) < 300
}

var grouped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`) })

// classify judges a cell of bare text.
func classify(cell string) cellKind {
	cell = strings.TrimSpace(cell)
	switch cell {
	case "":
		return cellEmpty
	case "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "?", "-":
		return cellAbsent
	case "true", "false", "True", "False", "TRUE", "FALSE":
		return cellBool
	}
	if cell[0] == '[' && isJSON(cell) {
		return cellList
	}
	if kind := classifyNumber(cell); kind != cellText {
		return kind
	}
	digits := strings.TrimFunc(cell, func(r rune) bool { return unicode.Is(unicode.Sc, r) || strings.ContainsRune("%()+-−", r) })
	foreign := func(r rune) bool {
		return !unicode.IsDigit(r) && !unicode.IsSpace(r) && !strings.ContainsRune(".,'’", r)
	}
	if strings.ContainsFunc(digits, unicode.IsDigit) && !strings.ContainsFunc(digits, foreign) {
		return cellNumberish
	}
	return cellText
}

func classifyNumber(cell string) cellKind {
	unsigned := strings.TrimLeft(cell, "+-")
	if unsigned == "" || !strings.ContainsRune("0123456789.,nNiI", rune(unsigned[0])) || strings.ContainsAny(cell, "xX_") {
		return cellText
	}
	if strings.Trim(unsigned, "0123456789") == "" {
		if _, err := strconv.ParseInt(cell, 10, 64); err != nil || unsigned[0] == '0' && len(unsigned) > 1 {
			return cellNumberish
		}
		if cell[0] != '+' && cell != "-0" {
			return cellInteger
		}
	}
	_, ok := parseDecimal(cell)
	switch {
	case !ok:
		return cellText
	case !strings.Contains(cell, ","):
		return cellDecimal
	case grouped().MatchString(cell):
		return cellGrouped
	default:
		return cellComma
	}
}

// parseDecimal reads a number with a decimal point or comma.
func parseDecimal(cell string) (value float64, ok bool) {
	value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return value, err == nil
}

// classifyJSON judges a JSON value. Objects count as text.
func classifyJSON(raw string) cellKind {
	switch {
	case raw == "" || raw == "null":
		return cellEmpty
	case raw[0] == '[':
		return cellList
	case raw[0] == '"' || raw[0] == '{':
		return cellText
	case raw[0] == 't' || raw[0] == 'f':
		return cellBool
	case strings.ContainsAny(raw, ".eE"):
		return cellDecimal
	default:
		return classifyNumber(raw)
	}
}

// maxNesting is how deep lists may nest: a bag is a list of lists.
const maxNesting = 4

func isJSON(cell string) bool { return json.Valid([]byte(cell)) }

// appendItems appends the raw values of a JSON array.
func appendItems(items []string, array string) []string {
	for _, item := range gjson.Parse(array).ForEach {
		items = append(items, item.Raw)
	}
	return items
}

// jsonText is a JSON string's text, or another value as it was written.
func jsonText(raw string) string {
	if strings.HasPrefix(raw, `"`) {
		return gjson.Parse(raw).Str
	}
	return raw
}
