package table

import (
	"encoding/json"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// Fields opens a column made by NewStructs, as a batch with a column for each field.
func (c Column) Fields() (Batch, error) {
	structs, ok := c.data.(*array.Struct)
	if !ok {
		return Batch{}, c.wrongType("structs")
	}
	fields := fieldsOf(structs)
	fields.origins = c.origins
	return fields, c.Complete()
}

func fieldsOf(structs *array.Struct) Batch {
	fields := Batch{rows: structs.Len()}
	for i, field := range structs.DataType().(*arrow.StructType).Fields() {
		fields.columns = append(fields.columns, Column{name: field.Name, data: structs.Field(i)})
	}
	return fields
}

// Items opens a column of lists: row i is items from offsets[i] up to offsets[i+1], and the first
// offset is 0. A null row is an empty list.
func (c Column) Items() (items Column, offsets []int, err error) {
	if wrapped, ok := c.data.(*extensionArray); ok && isList(wrapped.Storage().DataType()) {
		c.data = wrapped.unwrap()
	}
	if isSparkVector(c.data.DataType()) {
		return c.sparkItems()
	}
	items = Column{name: c.name, data: array.NewNull(0), origins: c.origins.fileOnly()}
	offsets = make([]int, c.Len()+1)
	list, ok := c.data.(array.ListLike)
	switch {
	case c.missing || !ok && !c.IsUntyped():
		return Column{}, nil, c.wrongType("lists")
	case !ok:
		return items, offsets, nil
	case c.Len() == 0:
		items.data = nulls(list.ListValues().DataType(), 0)
		return items, offsets, nil
	}
	for row := range c.Len() {
		offsets[row+1] = offsets[row]
		if start, end := list.ValueOffsets(row); list.IsValid(row) {
			offsets[row+1] += int(end - start)
		}
	}
	first, _ := list.ValueOffsets(0)
	_, last := list.ValueOffsets(c.Len() - 1)
	if int(last-first) == offsets[c.Len()] {
		items.data = array.NewSlice(list.ListValues(), first, last)
		return items, offsets, nil
	}
	var kept []int // some null rows hide items
	for row := range c.Len() {
		start, _ := list.ValueOffsets(row)
		for i := range offsets[row+1] - offsets[row] {
			kept = append(kept, int(start)+i)
		}
	}
	items.data = take(list.ListValues(), kept)
	return items, offsets, nil
}

// StringLists returns each row of a column of lists as text.
func (c Column) StringLists() ([][]string, error) {
	if c.IsText() || c.IsJSON() {
		return c.parseStringLists()
	}
	return lists(c, Column.Strings)
}

// NumberLists returns each row of a column of lists of numbers.
func NumberLists[T Number](c Column) ([][]T, error) {
	c, err := c.Parsed(JSONVector)
	if err != nil {
		return nil, err
	}
	return lists(c, Numbers[T])
}

// Unmarshal stores a row's lists and structs in v, as encoding/json does. It also reads the JSON text
// that stands for them in CSV and JSON Lines. A null leaves v as it is.
func (c Column) Unmarshal(row int, v any) error {
	if c.IsNull(row) {
		return nil
	}
	var text []byte
	if c.IsText() {
		text = []byte(c.data.ValueStr(row))
	} else {
		text = appendJSON(nil, c.data, row)
	}
	if json.Unmarshal(text, v) != nil {
		return c.Errorf(row, "holds %.40q, which is cut short or of another type", text)
	}
	return nil
}

func lists[T any](c Column, read func(Column) ([]T, error)) ([][]T, error) {
	items, offsets, err := c.Items()
	if err != nil {
		return nil, err
	}
	values, err := read(items)
	if err != nil {
		return nil, err
	}
	rows := make([][]T, c.Len())
	for i := range rows {
		rows[i] = values[offsets[i]:offsets[i+1]:offsets[i+1]]
	}
	return rows, nil
}

func isList(t arrow.DataType) bool {
	_, ok := t.(arrow.ListLikeType)
	return ok
}
