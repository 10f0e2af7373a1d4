package ingest

import (
	"fmt"
	"strings"

	"gossipdex/pkg/table"
)

// valueType is the type that a column of a text file is given.
type valueType int

const (
	typeNone valueType = iota
	typeByte
	typeInteger
	typeFloat
	typeBool
	typeList
	typeText
	typeKeywords
)

// example is the first cell of some kind, kept for error messages.
type example struct {
	line int
	cell string
}

// profile is what the cells of one column look like, and then how they are read.
type profile struct {
	name string
	json bool
	// isName says that the cells name things, so that 1.10 is not 1.1.
	isName bool
	counts [cellKinds]int
	first  [cellKinds]example
	// points counts the numbers that have a decimal point.
	points int
	// bits are those that any whole number sets.
	bits int64
	// items profiles the items of the cells that are lists.
	items    *profile
	depth    int
	keywords *keywordStyle

	valueType valueType
	parseErr  error
}

func newProfile(name string, json bool, options Options) *profile {
	p := &profile{name: name, json: json}
	switch strings.ToLower(name) {
	case table.Keywords:
		p.keywords = &keywordStyle{}
		p.valueType = typeKeywords
	case table.Label, table.Content:
		p.valueType = typeText
	}
	p.isName = strings.EqualFold(name, options.IDColumn) || isIDName(name)
	return p
}

func (p *profile) classify(cell string) cellKind {
	if value, ok := smallInteger(cell); ok {
		p.bits |= value
		return cellInteger
	}
	p.bits = -1
	switch {
	case isPlainDecimal(cell):
		return cellDecimal
	case p.json:
		return classifyJSON(cell)
	default:
		return classify(cell)
	}
}

// observeIntegers is observe for whole numbers, of which it needs only the first.
func (p *profile) observeIntegers(first, bits uint32, lines []int) {
	p.counts[cellInteger] = len(lines)
	p.bits = int64(bits)
	p.first[cellInteger] = example{lines[0], fmt.Sprint(first)}
}

func (p *profile) observe(cells []string, lines []int) {
	if p.keywords != nil {
		p.keywords.observe(cells, p.json)
	}
	if p.valueType != typeNone {
		return
	}
	for row, cell := range cells {
		p.observeCell(cell, lines[row])
	}
}

func (p *profile) observeCell(cell string, line int) {
	kind := p.classify(cell)
	if kind == cellList && p.depth == maxNesting {
		kind = cellText
	}
	p.counts[kind]++
	if p.counts[kind] == 1 {
		p.first[kind] = example{line, fmt.Sprintf("%.40s", cell)}
	}
	if kind == cellDecimal && strings.Contains(cell, ".") {
		p.points++
	}
	if kind == cellList {
		for _, item := range appendItems(nil, cell) {
			p.itemProfile().observeCell(item, line)
		}
	}
}

func (p *profile) itemProfile() *profile {
	if p.items == nil {
		p.items = &profile{name: p.name, json: true, depth: p.depth + 1}
	}
	return p.items
}

// merge adds what a later chunk showed.
func (p *profile) merge(later *profile) {
	for kind, n := range later.counts {
		if p.counts[kind] == 0 {
			p.first[kind] = later.first[kind]
		}
		p.counts[kind] += n
	}
	p.points += later.points
	p.bits |= later.bits
	if later.items != nil {
		p.itemProfile().merge(later.items)
	}
	if later.keywords != nil {
		p.keywords.merge(later.keywords)
	}
}

func (p *profile) count(from, to cellKind) int {
	n := 0
	for _, more := range p.counts[from : to+1] {
		n += more
	}
	return n
}

// isPadding reports a column that only a spreadsheet's trailing separators made.
func (p *profile) isPadding() bool {
	return p.valueType == typeNone && (strings.HasPrefix(p.name, table.UnnamedPrefix) || strings.HasPrefix(p.name, inventedPrefix))
}

// manyColumns of whole numbers from 0 to 255 are taken for coordinates, and kept as bytes. Fewer
// stay int64, on which users' arithmetic does not wrap round.
const manyColumns = 16

// chooseTypes gives each column its type. The decimal mark is one for the whole file.
func chooseTypes(profiles []*profile, file string) {
	points, commas := 0, 0
	for _, p := range profiles {
		if !p.isName && p.count(cellNumberish, cellText) == 0 {
			points += p.points
			commas += p.counts[cellComma]
		}
	}
	var narrow []*profile
	for _, p := range profiles {
		p.chooseType(file, commas > 0 && points == 0)
		if p.valueType == typeInteger && p.bits>>8 == 0 && !p.isName && !isReserved(p.name) && !isRowIndex(p.name) {
			narrow = append(narrow, p)
		}
	}
	if len(narrow) >= manyColumns {
		for _, p := range narrow {
			p.valueType = typeByte
		}
	}
}

func (p *profile) chooseType(file string, decimalComma bool) {
	if p.valueType != typeNone {
		return
	}
	values := p.count(cellInteger, cellText)
	numbers := p.count(cellInteger, cellGrouped)
	switch {
	case values+p.counts[cellAbsent] == 0:
	case p.isName && p.counts[cellInteger] < values+p.counts[cellAbsent] || values == 0:
		p.valueType = typeText
	case p.counts[cellInteger] == values:
		p.valueType = typeInteger
	case numbers == values && (decimalComma || p.count(cellComma, cellGrouped) == 0):
		p.valueType = typeFloat
	case p.counts[cellBool] == values:
		p.valueType = typeBool
	case p.counts[cellList] == values:
		p.valueType = typeList
		p.itemProfile().chooseType(file, false)
		p.parseErr = p.items.parseErr
	default:
		p.valueType = typeText
		p.parseErr = p.explain(file)
	}
}

// explain says why a column that is mostly numbers or lists was left as text; otherwise it is nil.
func (p *profile) explain(file string) error {
	numbers := p.count(cellInteger, cellNumberish)
	lists := p.counts[cellList]
	others := p.counts[cellBool] + p.counts[cellText]
	errorAt := func(cause string, kinds ...cellKind) error {
		var earliest example
		for _, kind := range kinds {
			if p.counts[kind] > 0 && (earliest.line == 0 || p.first[kind].line < earliest.line) {
				earliest = p.first[kind]
			}
		}
		return fmt.Errorf("%s: line %d: column %q holds %q, %s", file, earliest.line, p.name, earliest.cell, cause)
	}
	switch {
	case lists > numbers+others:
		return errorAt("which is not a list", cellInteger, cellDecimal, cellComma, cellGrouped, cellNumberish, cellBool, cellText)
	case numbers < lists+others:
		return nil
	case p.count(cellNumberish, cellText) > 0:
		return errorAt("which is not a plain number", cellNumberish, cellBool, cellList, cellText)
	default:
		return errorAt("whose comma may or may not be a decimal mark; save the file with decimal points and without digit groups", cellComma, cellGrouped)
	}
}
