package ingest

import (
	"cmp"
	"math"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"gossipdex/internal/batch"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/table"
)

// A file without types gets those of its columns from all their cells. Private training needs that no row
// changes what the others are read as. So a name depends on its cell alone, and a column that seems to be of
// numbers is refused unless each cell is a number, a code such as 007, or missing.

// ReadCells reads a column for a role. The numerals are those of its table.
func ReadCells(c table.Column, role prepare.Role, numerals table.Numerals) (cells prepare.Cells, err error) {
	if c.IsNumber() {
		if bytes, err := table.Numbers[uint8](c); err == nil { // as most codes are, and they then need no look-up
			cells = byteCells()
			cells.Codes = prepare.CodeList[uint8](bytes)
			return cells, nil
		}
	}
	notation := numerals.Of(c)
	isNumeric := role != prepare.Category && holdsNumbers(c, numerals)
	if role == prepare.Number || isNumeric && c.IsNumber() && role != prepare.Code {
		cells.Values, err = c.Measurements(cmp.Or(notation, table.DecimalPoint))
		return cells, err
	}
	texts, err := textsOf(c, role)
	switch {
	case err != nil:
		return cells, err
	case isNumeric:
		return readNumerals(c, texts, role, notation)
	case role == prepare.IfNumber:
		return presenceOf(texts), nil
	}
	return encodeTexts(texts, kindOf), nil
}

func holdsNumbers(c table.Column, numerals table.Numerals) bool {
	notation := numerals.Of(c)
	return c.IsNumber() || notation != "" && notation != table.QuotedDigits && notation.Depth() == 0
}

// textsOf gives a list, or anything else that has no text, as an empty list, unless it is to be a category.
func textsOf(c table.Column, role prepare.Role) ([]string, error) {
	texts, err := c.Strings()
	switch {
	case c.IsJSON():
		texts = batch.Map(texts, table.JSONText)
	case err != nil && !c.IsText() && role != prepare.Category:
		texts, err = make([]string, c.Len()), nil
		for row := range texts {
			if !c.IsNull(row) {
				texts[row] = "[]"
			}
		}
	}
	return texts, err
}

// readNumerals gives plain numbers, unless the cells' names may be needed and could not be told from those.
func readNumerals(c table.Column, texts []string, role prepare.Role, notation table.Notation) (prepare.Cells, error) {
	values, needsNames := make([]float64, len(texts)), role == prepare.Code
	for row, text := range texts {
		text = strings.TrimSpace(text)
		value, isPresent, err := notation.Parse(text)
		switch {
		case err != nil && strings.Trim(text, "0123456789") != "":
			return prepare.Cells{}, c.Errorf(row, "%w", err)
		case !isPresent:
			value = math.NaN()
			needsNames = needsNames || err != nil || role == prepare.Text && CategoryName(text) != prepare.Missing
		}
		values[row] = value
	}
	if needsNames {
		return encodeTexts(texts, numberOf), nil
	}
	return prepare.Cells{Values: values}, nil
}

// byteCells has the name and the number of each byte.
var byteCells = sync.OnceValue(func() (cells prepare.Cells) {
	cells.Values = batch.Map(batch.Range(math.MaxUint8+1), func(value int) float64 { return float64(value) })
	cells.Names = batch.Map(cells.Values, prepare.NameOf)
	return cells
})

func encodeTexts(texts []string, valueOf func(name string) float64) prepare.Cells {
	codes := make(prepare.CodeList[uint32], len(texts))
	known := map[string]uint32{}
	var names []string
	for row, text := range texts {
		code, isKnown := known[text]
		if !isKnown {
			code = uint32(len(names))
			known[text] = code
			names = append(names, strings.Clone(CategoryName(text))) // or it would hold on to the batch
		}
		codes[row] = code
	}
	cells := prepare.Cells{Codes: codes, Names: names, Values: batch.Map(names, valueOf)}
	if len(names) <= math.MaxUint8+1 {
		cells.Codes = prepare.CodeList[uint8](batch.Map(codes, func(code uint32) uint8 { return uint8(code) }))
	}
	return cells
}

// presenceOf tells only which cells are missing, for text that will be left aside.
func presenceOf(texts []string) prepare.Cells {
	codes := make(prepare.CodeList[uint8], len(texts))
	for row, text := range texts {
		if !math.IsNaN(kindOf(strings.TrimSpace(text))) {
			codes[row] = 1
		}
	}
	return prepare.Cells{Codes: codes, Names: []string{prepare.Missing, ""}, Values: []float64{math.NaN(), prepare.Word}}
}

// CategoryName takes off what depends on the program that saved a value: pandas writes whole numbers as 3.0
// once one is missing, a date may come with its midnight, and each spreadsheet spells truth in its own case.
func CategoryName(text string) string {
	text = norm.NFC.String(strings.TrimSpace(text))
	switch text {
	case "", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "NaN", "nan":
		return prepare.Missing
	case "True", "TRUE", "False", "FALSE":
		return strings.ToLower(text)
	}
	if !strings.ContainsAny(text[:1], "+-.0123456789") {
		return text
	}
	if value, isNumber := table.ParseNumber(text); isNumber && strings.ContainsAny(text, ".,") && !grouped().MatchString(text) {
		return prepare.NameOf(value)
	}
	return strings.TrimSuffix(strings.TrimSuffix(text, "T00:00:00"), " 00:00:00")
}

// numberOf is the value of a name among numbers.
func numberOf(name string) float64 {
	if value, isNumber := table.ParseNumber(name); isNumber {
		return value
	}
	return kindOf(name)
}

// kindOf is the value of a name that is not taken for a number.
func kindOf(name string) float64 {
	switch {
	case table.IsAbsent(name) || strings.EqualFold(name, "nan"):
		return math.NaN()
	case name[0] == '[' || name[0] == '{' || name[0]-'0' <= 9 && moment().MatchString(name):
		return prepare.Other
	}
	return prepare.Word
}

// moment matches the start of a date, of a time, or of a duration as pandas writes it.
var moment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d?:\d\d:\d\d|\d+ days \d\d:\d\d)([T .:+Z]|$)`)
})
