package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/table"
)

// The words that stand for many columns among the categories.
const (
	// TextCategories is the columns of text or of truth values.
	TextCategories = "text"
	// AllCategories is those of numbers too.
	AllCategories = "all"
)

// RawLayout says where a table keeps the cells that a prepare.Recipe makes vectors of.
type RawLayout struct {
	// Columns is the one column of lists, or the column of each field.
	Columns []string
	// Fields are in the table's order. Those of a list are known once a row has been read.
	Fields []prepare.Field
	IsList bool
	// itemRole is that of a list's coordinates.
	itemRole prepare.Role
	numerals table.Numerals
	aside    asideCheck
	totals   totalsCheck
}

// FindFields works out which columns a recipe is to be learnt on: the coordinates, if options name them, and
// otherwise all but those that name the rows or what a clustering should find. Their roles follow from
// the categories that are asked for, and not from their cells, so that all nodes have the same.
func FindFields(t table.Table, options Options, categories []string) (*RawLayout, error) {
	role := prepare.IfNumber
	switch {
	case slices.Contains(categories, AllCategories):
		role = prepare.Code
	case slices.Contains(categories, TextCategories):
		role = prepare.Text
	case options.Columns != nil:
		role = prepare.Number
	}
	named, err := namedColumns(t, slices.DeleteFunc(slices.Clone(categories), func(name string) bool { return name == TextCategories || name == AllCategories })...)
	if err != nil {
		return nil, err
	}
	chosen, isWide, err := chooseColumns(unsettled(t, options, role, named), options)
	if err != nil {
		return nil, err
	}
	l := &RawLayout{Columns: chosen, IsList: !isWide, itemRole: prepare.Number, numerals: t.Meta.Numerals}
	if l.IsList {
		if role == prepare.Code {
			l.itemRole = role
		}
		return l, checkList(t, chosen[0], named)
	}
	if options.Columns == nil {
		l.aside = textAside(t, slices.Concat(chosen, named), options)
		chosen = slices.DeleteFunc(unclaimed(t, options).Names(), isAnswerName)
	}
	roles := map[string]prepare.Role{}
	for _, c := range t.Schema.Select(chosen...) {
		roles[c.Name()] = role
		if role == prepare.Text && c.IsNumber() && c.IsCategorical() {
			roles[c.Name()] = prepare.Code
		}
	}
	for _, name := range named {
		roles[name] = prepare.Category
	}
	l.Columns = slices.DeleteFunc(t.Schema.Names(), func(name string) bool { return roles[name] == "" })
	l.Fields = batch.Map(l.Columns, func(name string) prepare.Field { return prepare.Field{Name: name, Role: roles[name]} })
	if len(l.Fields) == 0 {
		return nil, t.WrongKind(wantedVectors, noNumbers)
	}
	return l, nil
}

// unsettled hides from a guess at the coordinates the columns that are spoken for, about which it would ask.
func unsettled(t table.Table, options Options, role prepare.Role, categories []string) table.Table {
	if options.Columns != nil {
		return t
	}
	t.Schema = t.Schema.Without(slices.DeleteFunc(t.Schema.Names(), func(name string) bool {
		isQuoted := role != prepare.IfNumber && t.Meta.Numerals.Of(t.Schema.Column(name)) == table.QuotedDigits
		return !isQuoted && !isAnswerName(name) && !strings.EqualFold(name, table.Keywords)
	})...).Without(categories...)
	return t
}

func checkList(t table.Table, name string, categories []string) error {
	if holdsBags(t, name) {
		return t.Errorf("it holds bags, and only a table with one vector a row can be scaled or filled in")
	}
	if len(categories) > 0 {
		return t.Errorf("the category %q cannot join the lists of %q; name the coordinates with --columns", categories[0], name)
	}
	return nil
}

// findFieldsOf is FindFields for a recipe that has been learnt.
func findFieldsOf(t table.Table, options Options, recipe *prepare.Recipe) (*RawLayout, error) {
	l := &RawLayout{Fields: recipe.Fields(), numerals: t.Meta.Numerals}
	if recipe.IsList {
		found, err := FindFields(t, options, nil)
		if err != nil {
			return nil, err
		}
		l.Columns, l.IsList = found.Columns, found.IsList
		if !l.IsList {
			l.Columns = slices.DeleteFunc(l.Columns, func(name string) bool { return !holdsNumbers(t.Schema.Column(name), l.numerals) })
		}
		return l, nil
	}
	for _, field := range l.Fields {
		if !t.Schema.Has(field.Name) {
			return nil, t.Errorf("it has no column %q, which the model was learnt on (its columns: %s)", field.Name, table.Abridge(t.Schema.Names()))
		}
		l.Columns = append(l.Columns, t.Schema.Column(field.Name).Name())
	}
	return l, checkChoice(t, options, recipe)
}

// checkChoice refuses a choice of coordinates that a recipe would overrule. That of the training passes: it may
// have more columns, which were left aside, and lack categories, which were named apart.
func checkChoice(t table.Table, options Options, recipe *prepare.Recipe) error {
	if options.Columns == nil && options.VectorColumn == "" {
		return nil
	}
	chosen, isWide, err := chooseColumns(t, options)
	if err != nil {
		return err
	}
	for _, c := range recipe.Columns {
		isMissed := !c.IsCategory() && !slices.Contains(chosen, t.Schema.Column(c.Name).Name())
		if isMissed || !isWide {
			return t.Errorf("the model was learnt on the column %q and finds its own by name; leave out --columns and --vector-column", c.Name)
		}
	}
	return nil
}

// Read returns a batch's cells. Calls must not overlap.
func (l *RawLayout) Read(b table.Batch) (prepare.Rows, error) {
	if err := l.aside.check(b); err != nil || b.Rows() == 0 {
		return nil, err
	}
	columns, err := l.columnsOf(b)
	if err != nil {
		return nil, err
	}
	cells := make([]prepare.Cells, len(columns))
	errs := make([]error, len(columns))
	parallel.For(len(columns), func(_, i int) { cells[i], errs[i] = ReadCells(columns[i], l.Fields[i].Role, l.numerals) })
	if err := cmp.Or(errs...); err != nil {
		return nil, fmt.Errorf("%w (--columns names the coordinates, and --categories those that are codes)", err)
	}
	rows := prepare.Rows{}
	for i, field := range l.Fields {
		rows[field.Name] = cells[i]
	}
	if i := slices.IndexFunc(columns, func(c table.Column) bool { return holdsNumbers(c, l.numerals) }); i >= 0 {
		numbers := cells[i].Numbers()
		err = l.totals.check(b, func(row int) float64 { return numbers[row] })
	}
	return rows, err
}

// columnsOf gives a column for each field.
func (l *RawLayout) columnsOf(b table.Batch) (columns []table.Column, err error) {
	columns = b.Select(l.Columns...)
	if l.IsList {
		columns, err = l.spread(columns[0])
	}
	if l.Fields == nil {
		for _, c := range columns {
			l.Fields = append(l.Fields, prepare.Field{Name: c.Name(), Role: l.itemRole})
		}
	}
	if err == nil && len(columns) != len(l.Fields) {
		err = b.Errorf(0, "it has vectors of dimension %d where %d is expected", len(columns), len(l.Fields))
	}
	return columns, err
}

// spread makes a column of each coordinate of some lists.
func (l *RawLayout) spread(lists table.Column) ([]table.Column, error) {
	lists, err := lists.Parsed(table.JSONVector)
	if err != nil {
		return nil, err
	}
	items, offsets, err := lists.Items()
	if err != nil {
		return nil, err
	}
	dim := offsets[1] - offsets[0]
	places := make([]int, lists.Len())
	for row := range places {
		places[row] = offsets[row]
		if size := offsets[row+1] - offsets[row]; size != dim || size == 0 {
			return nil, lists.Errorf(row, "has a vector of dimension %d where %d is expected", size, max(1, dim))
		}
	}
	columns := make([]table.Column, dim)
	for j := range columns {
		columns[j] = items.Take(places).Named(InventedName(j))
		for row := range places {
			places[row]++
		}
	}
	return columns, nil
}

// FaultIn makes an error of a fault in a batch's cells, or nil of none.
func FaultIn(b table.Batch, fault *prepare.Fault) error {
	if fault == nil {
		return nil
	}
	return b.Errorf(fault.Row, "column %q %s", fault.Column, fault.Cause)
}

func holdsBags(t table.Table, name string) bool {
	c := t.Schema.Column(name)
	depth := max(c.NumberDepth(), t.Meta.Numerals.Of(c).Depth())
	return depth == 2 || strings.EqualFold(name, table.Bag) && depth != 1
}
