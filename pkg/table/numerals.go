package table

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gossipdex/internal/batch"

	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/tidwall/gjson"
)

// Notation says how a column of text writes numbers.
type Notation string

// The notations. Where files differ, the later one stands.
const (
	// QuotedDigits are JSON strings such as "12345", which may as well be codes.
	QuotedDigits Notation = "quoted"
	// JSONNumbers are such as 3, 1.5 and 0.50, which JSON Lines can hold as numbers.
	JSONNumbers  Notation = "json"
	DecimalPoint Notation = "point"
	DecimalComma Notation = "comma"
	// UnclearComma has commas that may as well group digits, or separate several numbers.
	UnclearComma Notation = "unclear"
	JSONVector   Notation = "vector"
	JSONBag      Notation = "bag"
)

var notations = []Notation{QuotedDigits, JSONNumbers, DecimalPoint, DecimalComma, UnclearComma, JSONVector, JSONBag}

// Depth is the NumberDepth of what the notation writes.
func (n Notation) Depth() int { return slices.Index([]Notation{JSONVector, JSONBag}, n) + 1 }

// Numerals lists the columns that hold numbers, but were kept as text because a numeric type would
// respell them: 0.50, 1e3, +7 or 1,5.
type Numerals map[string]Notation

// Of returns "" for any other column.
func (n Numerals) Of(c Column) Notation {
	if !c.IsText() && !c.IsJSON() {
		return ""
	}
	return n[strings.ToLower(c.name)]
}

// Add lists a column.
func (n Numerals) Add(name string, notation Notation) {
	name = strings.ToLower(name)
	if slices.Index(notations, notation) > slices.Index(notations, n[name]) {
		n[name] = notation
	}
}

// asJSON returns the batch with its JSONNumbers as JSON values.
func (n Numerals) asJSON(b Batch) Batch {
	b.columns = slices.Clone(b.columns)
	for i, c := range b.columns {
		if text, ok := c.data.(*array.String); ok && n.Of(c) == JSONNumbers {
			b.columns[i].data = array.NewExtensionArrayWithStorage(newExtension(jsonExtension, "", text.DataType()), text)
		}
	}
	return b
}

// IsAbsent accepts the ways to write that a number is missing.
func IsAbsent(cell string) bool {
	switch cell {
	case "", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "?", "-":
		return true
	}
	return false
}

// ParseNumber reads a number with a decimal point or comma. It refuses 007, which is a code.
func ParseNumber(cell string) (value float64, ok bool) {
	digits := cell
	if cell != "" && (cell[0] == '-' || cell[0] == '+') {
		digits = cell[1:]
	}
	if digits == "" || digits[0] > '9' && !strings.ContainsRune("nNiI", rune(digits[0])) || strings.IndexByte(digits, '_') >= 0 {
		return 0, false
	}
	if len(digits) > 1 && digits[0] == '0' && (digits[1]|0x20 == 'x' || isDigits(digits)) {
		return 0, false
	}
	if comma := strings.IndexByte(cell, ','); comma >= 0 && comma < len(cell)-1 {
		cell = cell[:comma] + "." + cell[comma+1:]
	}
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil
}

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return s != ""
}

// IsShortestFloat reports whether a float64 would be written again as this very text.
func IsShortestFloat(cell string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(cell, "-"), ".")
	if len(whole)+len(fraction) <= 15 && isDigits(whole) && isDigits(fraction) && !strings.HasPrefix(fraction, "0000") {
		// A float64 tells all decimals of 15 digits apart, so only spare zeros would be lost.
		return (whole == "0" || whole[0] != '0') && (fraction == "0" || fraction[len(fraction)-1] != '0')
	}
	var scratch [32]byte
	value, err := strconv.ParseFloat(cell, 64)
	return err == nil && value-value == 0 && string(appendFloat(scratch[:0], value, 64)) == cell
}

// IsShortestString reports whether a JSON string would be written again as this very text.
func IsShortestString(raw string) bool { return string(appendJSONString(nil, JSONText(raw))) == raw }

// JSONText is a JSON string's text, or another value as it was written.
func JSONText(raw string) string {
	if strings.HasPrefix(raw, `"`) {
		return gjson.Parse(raw).Str
	}
	return raw
}

// IsJSONArray reports whether a cell is a valid JSON array.
func IsJSONArray(cell string) bool { return strings.HasPrefix(cell, "[") && json.Valid([]byte(cell)) }

// JSONItems returns the values of a valid JSON array, each as it was written.
func JSONItems(array string) (items []string) {
	for _, item := range gjson.Parse(array).ForEach {
		items = append(items, item.Raw)
	}
	return items
}

// PrintedNumbers returns the items of a list as NumPy or Python prints it, such as [1. -0.5] or
// [1.0, nan]; or nil unless the cell is in brackets and starts with two numbers.
func PrintedNumbers(cell string) []string {
	if !strings.HasPrefix(cell, "[") || !strings.HasSuffix(cell, "]") {
		return nil
	}
	items := strings.Fields(strings.ReplaceAll(cell[1:len(cell)-1], ", ", " "))
	isWord := func(item string) bool {
		_, ok := ParseNumber(item)
		return !ok
	}
	if len(items) < 2 || slices.ContainsFunc(items[:2], isWord) {
		return nil
	}
	return items
}

// Parsed reads a column of text, cell by cell, as float64 or as lists of them. A column of any
// other type comes back as it is.
func (c Column) Parsed(notation Notation) (Column, error) {
	if !c.IsText() && !c.IsJSON() {
		return c, nil
	}
	cells, err := c.Strings()
	if err != nil {
		return Column{}, err
	}
	parsed, err := c.parse(cells, notation, notation.Depth(), sameRow)
	parsed.origins = c.origins
	return parsed, err
}

// parse reads some cells or items of c, with rowOf giving the row to name in an error.
func (c Column) parse(cells []string, notation Notation, depth int, rowOf func(int) int) (Column, error) {
	if depth > 0 {
		return c.parseLists(cells, notation, depth, rowOf)
	}
	values := make([]float64, len(cells))
	present := make([]bool, len(cells))
	isJSON := c.IsJSON()
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		if isJSON && strings.HasPrefix(cell, `"`) {
			cell = strings.Trim(cell, `"`)
		}
		var err error
		values[i], present[i], err = notation.Parse(cell)
		if err != nil {
			return Column{}, c.Errorf(rowOf(i), "%w", err)
		}
	}
	return NewNumbers(c.name, values).WithNulls(present), nil
}

// Parse reads a cell that holds a number or is absent. Its error follows the name of a column.
func (n Notation) Parse(cell string) (value float64, isPresent bool, err error) {
	value, isPresent = ParseNumber(cell)
	switch {
	case !isPresent && !IsAbsent(cell):
		err = fmt.Errorf("holds %.40q, which is not a plain number", cell)
	case n != DecimalComma && strings.Contains(cell, ","):
		err = fmt.Errorf("holds %.40q, whose comma may or may not be a decimal mark; save the file with decimal points and without digit groups", cell)
	}
	return value, isPresent, err
}

// splitLists reads cells that are JSON arrays, or absent.
func (c Column) splitLists(cells []string, rowOf func(int) int) (lists [][]string, present []bool, err error) {
	lists = make([][]string, len(cells))
	present = make([]bool, len(cells))
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		if IsAbsent(cell) {
			continue
		}
		if IsJSONArray(cell) {
			lists[i] = JSONItems(cell)
		} else if lists[i] = PrintedNumbers(cell); lists[i] == nil {
			return nil, nil, c.Errorf(rowOf(i), "holds %.40q, which is not a list", cell)
		}
		present[i] = true
	}
	return lists, present, nil
}

// parseStringLists is StringLists for a column of text.
func (c Column) parseStringLists() ([][]string, error) {
	cells, err := c.Strings()
	if err != nil {
		return nil, err
	}
	lists, _, err := c.splitLists(cells, sameRow)
	return batch.Map(lists, func(items []string) []string { return batch.Map(items, JSONText) }), err
}

func sameRow(row int) int { return row }

func (c Column) parseLists(cells []string, notation Notation, depth int, rowOf func(int) int) (Column, error) {
	lists, present, err := c.splitLists(cells, rowOf)
	if err != nil {
		return Column{}, err
	}
	texts, offsets := Flatten(lists)
	items, err := c.parse(texts, notation, depth-1, func(item int) int {
		next, _ := slices.BinarySearch(offsets, item+1)
		return rowOf(next - 1)
	})
	if err != nil {
		return Column{}, err
	}
	return NewLists(c.name, items, offsets).WithNulls(present), nil
}
