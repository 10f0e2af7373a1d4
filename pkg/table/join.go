package table

import (
	"cmp"
	"strings"
)

// Join returns the rows of several tables, one after another. Columns are matched by name, in any
// letter case unless a table has two that differ only in that. A column that some lack is null
// there, and one whose types differ is widened to float64 or to text where that loses nothing.
func Join(tables []Table) (Table, error) {
	tables = dropPartialIndex(tables)
	all := tables[0]
	if len(tables) == 1 {
		return all, nil
	}
	exact := findCaseSensitive(tables)
	names := []string{all.Name}
	for _, t := range tables[1:] {
		if err := all.mergeMeta(t); err != nil {
			return Table{}, err
		}
		if err := all.widenSchema(t.Schema, exact); err != nil {
			return Table{}, err
		}
		names = append(names, t.Name)
	}
	all.Name = Abridge(names)
	all.Meta.Numerals = joinNumerals(tables, all.Schema, exact)
	all.Batches = func(yield func(Batch, error) bool) {
		for input, t := range tables {
			for batch, err := range t.Batches {
				if err == nil {
					batch, err = batch.fromInput(input).conform(all.Schema, exact)
				}
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
	return all, nil
}

// joinNumerals lists the columns of text in schema that hold numbers in any of the tables.
func joinNumerals(tables []Table, schema Batch, exact caseSensitive) Numerals {
	all := Numerals{}
	hasText := map[string]bool{}
	find := exact.lookup(schema)
	for _, t := range tables {
		for _, c := range t.Schema.Columns() {
			switch joined := find(c.name); {
			case !joined.IsText() && !joined.IsJSON():
			case c.IsNumber():
				all.Add(c.name, JSONNumbers)
			case c.NumberDepth() == 1:
				all.Add(c.name, JSONVector)
			case c.NumberDepth() == 2:
				all.Add(c.name, JSONBag)
			default:
				all.Add(c.name, t.Meta.Numerals.Of(c))
				if !c.IsUntyped() && t.Meta.Numerals.Of(c) != JSONNumbers {
					hasText[strings.ToLower(c.name)] = true
				}
			}
		}
	}
	for name := range all {
		if hasText[name] {
			all.Add(name, DecimalPoint) // as "true" or "1e3" in one file must stay text beside numbers in another
		}
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

// caseSensitive holds, in lower case, the names that some table has in more than one letter case.
type caseSensitive map[string]bool

func findCaseSensitive(tables []Table) caseSensitive {
	exact := caseSensitive{}
	for _, t := range tables {
		seen := map[string]bool{}
		for _, name := range t.Schema.Names() {
			name = strings.ToLower(name)
			exact[name] = exact[name] || seen[name]
			seen[name] = true
		}
	}
	return exact
}

// lookup returns what finds the column of b that matches a name. If there is none, it gives nulls.
func (exact caseSensitive) lookup(b Batch) func(name string) Column {
	key := func(name string) string {
		if lower := strings.ToLower(name); !exact[lower] {
			return lower
		}
		return name
	}
	byKey := make(map[string]Column, len(b.columns))
	for _, c := range b.Columns() {
		byKey[key(c.name)] = c
	}
	return func(name string) Column {
		if c, ok := byKey[key(name)]; ok {
			return c
		}
		return NewNulls(name, b.rows)
	}
}

// mergeMeta makes t's description cover other too.
func (t *Table) mergeMeta(other Table) error {
	mine, theirs := &t.Meta, other.Meta
	if mine.Kind != "" && theirs.Kind != "" && mine.Kind != theirs.Kind {
		return other.Errorf("wrong kind of table: it holds %s, but %s holds %s", theirs.Kind, t.Name, mine.Kind)
	}
	if err := t.VectorType(0).Accept(other.VectorType(0)); err != nil {
		return err
	}
	if !mine.Space.Known() {
		mine.Space = theirs.Space
	}
	mine.Kind = cmp.Or(mine.Kind, theirs.Kind)
	mine.Similarity = cmp.Or(mine.Similarity, theirs.Similarity)
	mine.IDColumn = cmp.Or(mine.IDColumn, theirs.IDColumn)
	mine.LostIndex = cmp.Or(mine.LostIndex, theirs.LostIndex)
	if mine.Index == nil {
		mine.Index = theirs.Index
	}
	if mine.TextColumns == nil {
		mine.TextColumns = theirs.TextColumns
	}
	mine.Nodes = max(mine.Nodes, theirs.Nodes)
	*mine = mine.After(theirs.Stages...)
	return nil
}

// widenSchema makes t's columns able to hold those of other too.
func (t *Table) widenSchema(other Batch, exact caseSensitive) error {
	find := exact.lookup(t.Schema)
	var widened []Column
	for _, c := range other.Columns() {
		known := find(c.name)
		common := commonType(known.data.DataType(), c.data.DataType())
		if common == nil {
			return c.Errorf(-1, "holds %s, but %s in %s", c.Type(), known.Type(), t.Name)
		}
		widened = append(widened, Column{name: known.name, data: nulls(common, 0)})
		widened[len(widened)-1].categories = known.categories.joined(c.categories)
	}
	t.Schema = t.Schema.With(widened...)
	return nil
}

// conform gives the batch the columns and types of schema.
func (b Batch) conform(schema Batch, exact caseSensitive) (Batch, error) {
	find := exact.lookup(b)
	columns := schema.Columns()
	for i, wanted := range columns {
		c, err := find(wanted.name).cast(wanted.data.DataType())
		if err != nil {
			return Batch{}, err
		}
		columns[i].data = c.data
		columns[i].categories = wanted.categories.listingAs(find(wanted.name).categories)
	}
	b.columns = columns
	return b, nil
}
