package table

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
)

// sharedType returns a type to which retype takes both, or nil. It reconciles what programs choose
// differently for the same kind of value: units, zones, scales and the layouts of lists and text.
func sharedType(a, b arrow.DataType) arrow.DataType {
	both := func(ids ...arrow.Type) bool { return slices.Contains(ids, a.ID()) && slices.Contains(ids, b.ID()) }
	unit := max(unitOf(a), unitOf(b))
	switch {
	case arrow.TypeEqual(a, b) || b.ID() == arrow.NULL:
		return a
	case a.ID() == arrow.NULL:
		return b
	case both(arrow.STRING, arrow.LARGE_STRING):
		return arrow.BinaryTypes.String
	case both(arrow.BINARY, arrow.LARGE_BINARY):
		return arrow.BinaryTypes.Binary
	case both(arrow.DECIMAL128, arrow.DECIMAL256):
		return decimalHolding(a.(arrow.DecimalType), b.(arrow.DecimalType))
	case both(arrow.DURATION):
		return &arrow.DurationType{Unit: unit}
	case both(arrow.TIMESTAMP):
		return sharedTimestamp(a.(*arrow.TimestampType).TimeZone, b.(*arrow.TimestampType).TimeZone, unit)
	case both(arrow.LIST, arrow.LARGE_LIST, arrow.FIXED_SIZE_LIST) && !lengthsDiffer(a, b), both(arrow.STRUCT), both(arrow.MAP):
		return sharedNested(a, b)
	default:
		return nil
	}
}

func sharedTimestamp(zoneA, zoneB string, unit arrow.TimeUnit) arrow.DataType {
	switch {
	case zoneA == zoneB:
		return &arrow.TimestampType{Unit: unit, TimeZone: zoneA}
	case zoneA != "" && zoneB != "":
		return &arrow.TimestampType{Unit: unit, TimeZone: "UTC"}
	default:
		return nil
	}
}

func sharedNested(a, b arrow.DataType) arrow.DataType {
	fieldsA := fieldsIn(a)
	fieldsB := fieldsIn(b)
	if !slices.EqualFunc(fieldsA, fieldsB, func(x, y arrow.Field) bool { return x.Name == y.Name }) {
		return nil
	}
	children := make([]arrow.DataType, len(fieldsA))
	for i := range children {
		children[i] = sharedType(fieldsA[i].Type, fieldsB[i].Type)
		if children[i] == nil {
			return nil
		}
	}
	if a.ID() != b.ID() {
		return arrow.ListOf(children[0])
	}
	return withChildren(a, children)
}

// retyped is retype for a column, which an error names.
func (c Column) retyped(t arrow.DataType) (Column, error) {
	data, err := retype(c.data, t)
	if err != nil {
		return Column{}, c.origins.errorf(-1, "column %q: %w", c.name, err)
	}
	c.data = data
	return c, nil
}
