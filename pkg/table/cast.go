package table

import (
	"github.com/apache/arrow/go/v15/arrow"

	"gossipdex/internal/batch"
)

// commonType returns a type that holds the values of both, or nil.
func commonType(a, b arrow.DataType) arrow.DataType {
	listA, aIsList := a.(arrow.ListLikeType)
	listB, bIsList := b.(arrow.ListLikeType)
	isText := func(t arrow.DataType) bool { return t.ID() == arrow.STRING || t.ID() == arrow.LARGE_STRING }
	// These are the types that a column of a text file has unless one of its cells keeps it text.
	isTextual := func(t arrow.DataType) bool {
		return isText(t) || isNumber(t) || t.ID() == arrow.BOOL || t.ID() == arrow.LIST
	}
	switch {
	case sharedType(a, b) != nil:
		return sharedType(a, b)
	case arrow.IsInteger(a.ID()) && arrow.IsInteger(b.ID()):
		return arrow.PrimitiveTypes.Int64
	case isNumber(a) && isNumber(b):
		return arrow.PrimitiveTypes.Float64
	case extensionName(a) == jsonExtension && isTextual(b):
		return a
	case extensionName(b) == jsonExtension && isTextual(a):
		return b
	case isText(a) && isTextual(b) || isText(b) && isTextual(a):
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

// cast converts a column to a type that commonType gave for it.
func (c Column) cast(t arrow.DataType) (Column, error) {
	if arrow.TypeEqual(c.data.DataType(), t) {
		return c, nil
	}
	if arrow.TypeEqual(sharedType(t, c.data.DataType()), t) {
		return c.retyped(t)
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
		if extensionName(t) == jsonExtension || isNested(c.data.DataType()) {
			values = batch.Map(sequence(0, c.Len()), func(row int) string { return string(appendJSON(nil, c.data, row)) })
		} else if err != nil {
			return Column{}, err
		}
		out = newBinary("", t, values)
	}
	present := make([]bool, c.Len())
	for row := range present {
		present[row] = !c.IsNull(row)
	}
	return out.WithNulls(present), nil
}
