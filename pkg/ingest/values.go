package ingest

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"gossipdex/internal/batch"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/table"
)

// ReadCells reads a column for a role. The numerals are those of its table.
func ReadCells(c table.Column, role prepare.Role, numerals table.Numerals) (cells prepare.Cells, err error) {
	if bytes, isBytes := c.Bytes(); isBytes {
		cells = byteCells()
		cells.Codes = prepare.CodeList[uint8](bytes)
		return cells, nil
	}
	notation := cmp.Or(numerals.Of(c), table.DecimalPoint)
	if role == prepare.Number {
		cells.Values, err = c.Measurements(notation)
		return cells, err
	}
	texts, err := c.Strings()
	if err != nil {
		return cells, err
	}
	if c.IsJSON() {
		texts = batch.Map(texts, table.JSONText)
	}
	cells = encodeTexts(texts)
	if role == prepare.Code {
		cells.Values = batch.Map(cells.Names, func(name string) float64 { return numberOf(name, notation) })
	}
	return cells, nil
}

// byteCells has the name and the number of each byte.
var byteCells = sync.OnceValue(func() (cells prepare.Cells) {
	for value := range math.MaxUint8 + 1 {
		cells.Names = append(cells.Names, strconv.Itoa(value))
		cells.Values = append(cells.Values, float64(value))
	}
	return cells
})

func encodeTexts(texts []string) prepare.Cells {
	codes := make(prepare.CodeList[uint32], len(texts))
	known := map[string]uint32{}
	var names []string
	for row, text := range texts {
		code, isKnown := known[text]
		if !isKnown {
			code = uint32(len(names))
			known[text] = code
			names = append(names, strings.Clone(categoryName(text))) // or it would hold on to the batch
		}
		codes[row] = code
	}
	return prepare.Cells{Codes: codes, Names: names}
}

// categoryName takes off what depends on the program that saved a value: pandas writes whole numbers
// as 3.0 once one is missing, and each spreadsheet spells truth in its own case.
func categoryName(text string) string {
	text = norm.NFC.String(strings.TrimSpace(text))
	switch text {
	case "", "NA", "NaN", "nan":
		return prepare.Missing
	case "True", "TRUE", "False", "FALSE":
		return strings.ToLower(text)
	}
	if whole, hasZero := strings.CutSuffix(text, ".0"); hasZero {
		if _, isInteger := exactInteger(whole); isInteger {
			return whole
		}
	}
	return text
}

// numberOf gives a name's value for prepare.Cells.
func numberOf(name string, notation table.Notation) float64 {
	value, isNumber := table.ParseNumber(name)
	switch {
	case table.IsAbsent(name):
		return math.NaN()
	case !isNumber || notation != table.DecimalComma && strings.Contains(name, ","):
		return math.Inf(1)
	}
	return value
}
