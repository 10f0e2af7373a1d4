package table

import (
	"cmp"

	"github.com/apache/arrow/go/v15/arrow"
)

// Join returns the rows of several tables, one after another. A column that some lack is null
// there, and one whose types differ is widened to float64 or to text where that loses nothing.
func Join(tables []Table) (Table, error) {
	all := tables[0]
	if len(tables) == 1 {
		return all, nil
	}
	names := []string{all.Name}
	for _, t := range tables[1:] {
		if err := all.admit(t); err != nil {
			return Table{}, err
		}
		names = append(names, t.Name)
	}
	all.Name = Abridge(names)
	all.Batches = func(yield func(Batch, error) bool) {
		for input, t := range tables {
			for batch, err := range t.Batches {
				if err == nil {
					batch, err = batch.fromInput(input).conform(all.Schema)
				}
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
	return all, nil
}

// admit widens t's description to cover other too.
func (t *Table) admit(other Table) error {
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
	mine.Kind, mine.Similarity = cmp.Or(mine.Kind, theirs.Kind), cmp.Or(mine.Similarity, theirs.Similarity)
	mine.IDColumn, mine.Nodes = cmp.Or(mine.IDColumn, theirs.IDColumn), max(mine.Nodes, theirs.Nodes)
	*mine = mine.After(theirs.Stages...)
	for _, c := range other.Schema.Columns() {
		known := t.Schema.Column(c.name)
		common := commonType(known.data.DataType(), c.data.DataType())
		if common == nil {
			return c.Errorf(-1, "holds %s, but %s in %s", c.Type(), known.Type(), t.Name)
		}
		t.Schema = t.Schema.With(Column{name: known.name, data: nulls(common, 0), parseErr: cmp.Or(known.parseErr, c.parseErr)})
	}
	return nil
}

// commonType returns a type that holds the values of both, or nil.
func commonType(a, b arrow.DataType) arrow.DataType {
	listA, aIsList := a.(arrow.ListLikeType)
	listB, bIsList := b.(arrow.ListLikeType)
	isTextual := func(t arrow.DataType) bool { return isNumber(t) || Column{data: nulls(t, 0)}.IsText() }
	switch {
	case arrow.TypeEqual(a, b) || b.ID() == arrow.NULL:
		return a
	case a.ID() == arrow.NULL:
		return b
	case arrow.IsInteger(a.ID()) && arrow.IsInteger(b.ID()):
		return arrow.PrimitiveTypes.Int64
	case isNumber(a) && isNumber(b):
		return arrow.PrimitiveTypes.Float64
	case isTextual(a) && isTextual(b):
		return arrow.BinaryTypes.String
	case aIsList && bIsList && !lengthsDiffer(a, b):
		if item := commonType(listA.Elem(), listB.Elem()); item != nil {
			return arrow.ListOf(item)
		}
	}
	return nil
}

func lengthsDiffer(a, b arrow.DataType) bool {
	fixedA, isFixedA := a.(*arrow.FixedSizeListType)
	fixedB, isFixedB := b.(*arrow.FixedSizeListType)
	return isFixedA && isFixedB && fixedA.Len() != fixedB.Len()
}

// conform gives the batch the columns and types of schema.
func (b Batch) conform(schema Batch) (Batch, error) {
	columns := schema.Columns()
	for i, wanted := range columns {
		c, err := b.Column(wanted.name).cast(wanted.data.DataType())
		if err != nil {
			return Batch{}, err
		}
		columns[i].data = c.data
	}
	b.columns = columns
	return b, nil
}

// cast converts a column to a type that commonType gave for it.
func (c Column) cast(t arrow.DataType) (Column, error) {
	if arrow.TypeEqual(c.data.DataType(), t) {
		return c, nil
	}
	if c.IsUntyped() {
		return Column{data: nulls(t, c.Len())}, nil
	}
	var out Column
	switch t := t.(type) {
	case *arrow.Int64Type:
		values, outOfRange := convertArray[int64](c.data)
		if outOfRange >= 0 {
			return Column{}, c.Errorf(outOfRange, "does not fit the int64 of the other files")
		}
		out = NewNumbers("", values)
	case *arrow.Float64Type:
		values, _ := convertArray[float64](c.data)
		out = NewNumbers("", values)
	case *arrow.ListType:
		items, offsets, err := c.Items()
		if err == nil {
			items, err = items.cast(t.Elem())
		}
		if err != nil {
			return Column{}, err
		}
		out = NewLists("", items, offsets)
	default:
		values, err := c.Strings()
		if err != nil {
			return Column{}, err
		}
		out = NewStrings("", values)
	}
	present := make([]bool, c.Len())
	for row := range present {
		present[row] = !c.IsNull(row)
	}
	return out.WithNulls(present), nil
}
