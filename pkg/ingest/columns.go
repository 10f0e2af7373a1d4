package ingest

import (
	"fmt"
	"slices"
	"strings"

	"gossipdex/pkg/table"
)

// The choices that take the profiles of all the columns of a text file.

// isPadding reports a column that only a spreadsheet's spare separators made.
func (p *profile) isPadding() bool {
	return !p.json && p.types == 0 && (strings.HasPrefix(p.name, table.UnnamedPrefix) || strings.HasPrefix(p.name, inventedPrefix))
}

// markBytes marks the columns of whole numbers from 0 to 255, if they are so many that they must be
// coordinates. Fewer stay int64, on which users' arithmetic does not wrap round.
func markBytes(profiles []*profile, id string) {
	const many = 16
	narrow := slices.DeleteFunc(slices.Clone(profiles), func(p *profile) bool {
		return p.types != typeInteger || p.bits>>8 != 0 || p.name == id || isNoCoordinate(p.name)
	})
	for _, p := range narrow {
		p.isBytes = len(narrow) >= many
	}
}

// findNumerals lists the columns whose numbers stay text. The decimal mark is one for the whole file.
func findNumerals(profiles []*profile, id string) table.Numerals {
	points, commas := 0, 0
	for _, p := range profiles {
		if p.words == 0 && p.name != id && !isNoCoordinate(p.name) {
			points += p.points
			commas += p.commas
		}
	}
	numerals := table.Numerals{}
	for _, p := range profiles {
		switch {
		case p.isTyped() || p.name == id && !isRowIndex(id):
		case p.numberDepth() == 1:
			numerals.Add(p.name, table.JSONVector)
		case p.numberDepth() == 2:
			numerals.Add(p.name, table.JSONBag)
		case !p.holdsNumbers():
		case !p.json && !p.lacksJSONNumber || p.types == typeNumber:
			numerals.Add(p.name, table.JSONNumbers)
		case p.json && p.types == typeText && p.points+p.commas+p.groups == 0:
			numerals.Add(p.name, table.QuotedDigits)
		case p.commas+p.groups == 0:
			numerals.Add(p.name, table.DecimalPoint)
		case commas > 0 && points == 0:
			numerals.Add(p.name, table.DecimalComma)
		default:
			numerals.Add(p.name, table.UnclearComma)
		}
	}
	if len(numerals) == 0 {
		return nil
	}
	return numerals
}

// checkFirstColumn refuses a file without a header whose first row misled inventNames.
func checkFirstColumn(p *profile) error {
	if p.name == table.ID && p.numbers >= p.words || p.name != table.ID && p.numbers > 0 && p.words >= p.numbers {
		return fmt.Errorf("its first column has both names and numbers; if they are ids, give --id-column %s1", inventedPrefix)
	}
	return nil
}
