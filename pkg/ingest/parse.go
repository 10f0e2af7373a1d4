package ingest

import (
	"strconv"
	"strings"

	"gossipdex/pkg/table"
)

// build is the second pass over a column: it reads cells as the type that the first pass settled.
func (p *profile) build(cells []string) table.Column {
	var c table.Column
	present := make([]bool, len(cells))
	switch p.valueType {
	case typeNone:
		return table.NewNulls(p.name, len(cells))
	case typeInteger:
		c = table.NewNumbers(p.name, parseAll(cells, present, parseInteger))
	case typeByte:
		c = table.NewNumbers(p.name, parseAll(cells, present, parseByte))
	case typeFloat:
		c = table.NewNumbers(p.name, parseAll(cells, present, parseFloat))
	case typeBool:
		c = table.NewBools(p.name, parseAll(cells, present, parseBool))
	case typeText:
		c = table.NewStrings(p.name, parseAll(cells, present, p.parseText))
	case typeKeywords:
		return table.NewStringLists(p.name, p.keywords.split(cells, p.json))
	case typeList:
		var items []string
		offsets := make([]int, len(cells)+1)
		for row, cell := range cells {
			cell = strings.TrimSpace(cell)
			if strings.HasPrefix(cell, "[") {
				items = appendItems(items, cell)
				present[row] = true
			}
			offsets[row+1] = len(items)
		}
		c = table.NewLists(p.name, p.items.build(items), offsets)
	}
	return c.WithNulls(present).WithParseError(p.parseErr)
}

func parseAll[T any](cells []string, present []bool, parse func(string) (T, bool)) []T {
	values := make([]T, len(cells))
	for row, cell := range cells {
		values[row], present[row] = parse(cell)
	}
	return values
}

func parseInteger(cell string) (int64, bool) {
	if value, ok := smallInteger(cell); ok {
		return value, true
	}
	value, err := strconv.ParseInt(strings.TrimSpace(cell), 10, 64)
	return value, err == nil
}

func parseByte(cell string) (uint8, bool) {
	value, ok := parseInteger(cell)
	return uint8(value), ok
}

func parseFloat(cell string) (float64, bool) { return parseDecimal(strings.TrimSpace(cell)) }

func parseBool(cell string) (value, ok bool) {
	value, err := strconv.ParseBool(strings.TrimSpace(cell))
	return value, err == nil
}

func (p *profile) parseText(cell string) (string, bool) {
	if p.json {
		return jsonText(cell), classifyJSON(cell) != cellEmpty
	}
	cell = table.RestoreCSVText(strings.TrimSpace(cell))
	return cell, cell != ""
}
