package ingest

import (
	"cmp"
	"strconv"
	"strings"

	"gossipdex/internal/batch"
	"gossipdex/pkg/table"
)

// valueTypes is a set of the types that hold a cell as it was typed.
type valueTypes uint8

const (
	typeInteger valueTypes = 1 << iota
	typeFloat
	typeBool
	typeList
	typeText
	typeJSON

	typeNumber = typeInteger | typeFloat
)

// maxNesting is how deep lists may nest: a bag is a list of lists.
const maxNesting = 4

// profile is what the cells of one column look like. The column has a type only if all its cells
// have that one, so no cell is ever respelled to suit another.
type profile struct {
	name string
	// json says that the cells are JSON values rather than bare text.
	json bool
	// byValue says that a list of numbers need keep only their values, so that [1, 2.5] is one of floats.
	byValue bool
	depth   int

	types valueTypes
	// bits are those that any whole number sets.
	bits    int64
	isBytes bool
	// lacksJSONNumber says that some cell of bare text is no number as JSON writes them.
	lacksJSONNumber bool
	// largest is the largest magnitude of a whole number, where a float64 may have to hold it.
	largest uint64
	// items profiles the items of the cells that are lists.
	items *profile
	tally
}

// tally counts what cells seem meant as, whatever their type.
type tally struct {
	numbers, lists, words int
	// points and commas count decimal marks, and groups the commas that may as well group digits.
	points, commas, groups int
}

func newProfile(name string, json bool) *profile {
	return &profile{name: name, json: json, byValue: json || strings.EqualFold(name, table.Vector) || strings.EqualFold(name, table.Bag)}
}

func (p *profile) itemProfile() *profile {
	if p.items == nil {
		p.items = &profile{json: true, byValue: p.byValue, depth: p.depth + 1}
	}
	return p.items
}

func (p *profile) observe(cell string) {
	if value, ok := exactInteger(cell); ok {
		p.observeIntegers(1, value)
		p.largest = max(p.largest, uint64(max(value, -value)))
		return
	}
	p.lacksJSONNumber = p.lacksJSONNumber || !p.json && cell != "" && !isJSONFraction(cell)
	switch {
	case cell == "" || p.json && cell == "null":
	case cell == "true" || cell == "false":
		p.types |= typeBool
		p.words++
	case p.depth < maxNesting && cell[0] == '[' && (p.json || table.IsJSONArray(cell)):
		p.observeList(cell)
	case p.json && cell[0] == '"':
		p.observeString(cell)
	case p.isFloat(cell):
		p.types |= typeFloat
		p.numbers++
		p.points += strings.Count(cell, ".")
	case p.json:
		p.types |= typeJSON
		p.count(cell)
	default:
		p.types |= typeText
		p.count(strings.TrimSpace(cell))
	}
}

func (p *profile) observeIntegers(count int, bits int64) {
	p.types |= typeInteger
	p.bits |= bits
	p.numbers += count
}

func (p *profile) isFloat(cell string) bool {
	if p.byValue && p.depth > 0 {
		return isPlainDecimal(cell) || strings.ContainsAny(cell, "eE") && isNumber(cell)
	}
	return p.types&^typeNumber == 0 && table.IsShortestFloat(cell) // which takes long, so only while it can matter
}

func (p *profile) observeList(cell string) {
	p.types |= typeList
	p.lists++
	length := len("[")
	for _, item := range table.JSONItems(cell) {
		p.itemProfile().observe(item)
		length += len(item) + len(",")
	}
	if isSpaced := len(cell) > max(length, len("[]")); isSpaced && !p.byValue {
		p.types |= typeJSON
	}
}

func (p *profile) observeString(raw string) {
	p.types |= typeText
	if !p.byValue && !table.IsShortestString(raw) {
		p.types |= typeJSON
	}
	if p.depth > 0 {
		p.words++
	} else {
		p.count(strings.TrimSpace(raw[1 : len(raw)-1]))
	}
}

// count tallies a cell that no numeric type holds as it is.
func (p *profile) count(cell string) {
	switch {
	case isPlainDecimal(cell):
		p.numbers++
		p.points++
	case table.IsAbsent(cell):
	case p.depth < maxNesting && table.IsJSONArray(cell):
		p.observeList(cell)
	case table.PrintedNumbers(cell) != nil:
		p.lists++
		p.itemProfile().numbers++
	case isNumber(cell):
		p.numbers++
		p.points += strings.Count(cell, ".")
		if n := len(cell) - len(",000"); n > 0 && cell[n] == ',' && grouped().MatchString(cell) {
			p.groups++
		} else {
			p.commas += strings.Count(cell, ",")
		}
	case resemblesNumber(cell):
		p.numbers++
	default:
		p.words++
	}
}

// merge adds what another chunk showed.
func (p *profile) merge(other *profile) {
	p.types |= other.types
	p.bits |= other.bits
	p.lacksJSONNumber = p.lacksJSONNumber || other.lacksJSONNumber
	p.largest = max(p.largest, other.largest)
	p.numbers += other.numbers
	p.lists += other.lists
	p.words += other.words
	p.points += other.points
	p.commas += other.commas
	p.groups += other.groups
	if other.items != nil {
		p.itemProfile().merge(other.items)
	}
}

// valueType is the type that holds every cell, or none if all are empty.
func (p *profile) valueType() valueTypes {
	isMixed := p.types&(p.types-1) != 0 || p.types == typeList && p.items != nil && p.items.valueType() == typeJSON
	switch {
	case p.types == typeNumber && p.byValue && p.depth > 0 && p.largest <= 1<<53:
		return typeFloat
	case !isMixed:
		return p.types
	case p.json:
		return typeJSON
	default:
		return typeText
	}
}

func (p *profile) isTyped() bool { return p.valueType()&(typeText|typeJSON) == 0 }

// holdsNumbers reports whether at least half of the cells seem meant as numbers. The others are then
// errors where numbers are needed, rather than a reason to leave the column aside.
func (p *profile) holdsNumbers() bool { return p.numbers > 0 && p.numbers >= p.lists+p.words }

// numberDepth is 1 for mostly lists of numbers, 2 for lists of those, and otherwise 0.
func (p *profile) numberDepth() int {
	switch {
	case p.items == nil || p.lists < p.numbers+p.words:
		return 0
	case p.items.holdsNumbers():
		return 1
	case p.items.numberDepth() == 1:
		return 2
	}
	return 0
}

// build is the second pass over a column.
func (p *profile) build(cells []string) table.Column {
	present := make([]bool, len(cells))
	for row, cell := range cells {
		present[row] = cell != "" && (!p.json || cell != "null")
	}
	var c table.Column
	switch p.valueType() {
	case typeInteger:
		if p.isBytes {
			c = table.NewNumbers(p.name, batch.Map(cells, parseInteger[uint8]))
		} else {
			c = table.NewNumbers(p.name, batch.Map(cells, parseInteger[int64]))
		}
	case typeFloat:
		c = table.NewNumbers(p.name, batch.Map(cells, parseFloat))
	case typeBool:
		c = table.NewBools(p.name, batch.Map(cells, func(cell string) bool { return cell == "true" }))
	case typeList:
		items, offsets := table.Flatten(batch.Map(cells, listItems))
		c = table.NewLists(p.name, cmp.Or(p.items, &profile{}).build(items), offsets)
	case typeJSON:
		c = table.NewJSON(p.name, cells)
	case typeText:
		if p.json {
			c = table.NewStrings(p.name, batch.Map(cells, table.JSONText))
		} else {
			c = table.NewStrings(p.name, batch.Map(cells, table.RestoreCSVText))
		}
	default:
		return table.NewNulls(p.name, len(cells))
	}
	return c.WithNulls(present)
}

// The cells that these cannot parse are empty.

func parseInteger[T uint8 | int64](cell string) T {
	value, _ := exactInteger(cell)
	return T(value)
}

func parseFloat(cell string) float64 {
	value, _ := strconv.ParseFloat(cell, 64)
	return value
}

func listItems(cell string) []string {
	if !strings.HasPrefix(cell, "[") {
		return nil
	}
	return table.JSONItems(cell)
}
