package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// Column is the values of one field in a batch. The errors of its methods name file, row and column.
type Column struct {
	name    string
	data    arrow.Array
	origins origins
	missing bool
	// categories is nil unless the column was read from a dictionary.
	categories *categories
}

// Name is the column's name.
func (c Column) Name() string { return c.name }

// Named returns the column under another name.
func (c Column) Named(name string) Column {
	c.name = name
	return c
}

// Len is the number of rows.
func (c Column) Len() int { return c.data.Len() }

// Type names the type of the values, such as list<utf8>.
func (c Column) Type() string { return typeName(c.data.DataType()) }

func typeName(t arrow.DataType) string {
	switch t := t.(type) {
	case *arrow.FixedSizeListType:
		return fmt.Sprintf("%s[%d]", typeName(t.Elem()), t.Len())
	case arrow.ListLikeType:
		return fmt.Sprintf("%s<%s>", t.Name(), typeName(t.Elem()))
	case *arrow.StructType:
		fields := make([]string, t.NumFields())
		for i, field := range t.Fields() {
			fields[i] = field.Name + ": " + typeName(field.Type)
		}
		return "struct<" + strings.Join(fields, ", ") + ">"
	default:
		return t.String()
	}
}

// IsNull reports whether a row has no value.
func (c Column) IsNull(row int) bool { return c.IsUntyped() || c.data.IsNull(row) }

// IsUntyped reports whether the column has the type that holds only nulls.
func (c Column) IsUntyped() bool { return c.data.DataType().ID() == arrow.NULL }

// IsNumber reports whether the values are integers, floats or decimals.
func (c Column) IsNumber() bool { return isNumber(c.data.DataType()) }

func isNumber(t arrow.DataType) bool {
	return arrow.IsInteger(t.ID()) || arrow.IsFloating(t.ID()) || arrow.IsDecimal(t.ID())
}

// IsText reports whether the values are text.
func (c Column) IsText() bool {
	id := c.data.DataType().ID()
	return id == arrow.STRING || id == arrow.LARGE_STRING
}

// IsCategorical reports whether the column was stored as one, as pandas and polars can.
func (c Column) IsCategorical() bool { return c.categories != nil }

// IsBool reports whether the values are true or false.
func (c Column) IsBool() bool { return c.data.DataType().ID() == arrow.BOOL }

// NumberDepth is 1 for lists of numbers, 2 for lists of those, and so on; otherwise 0.
func (c Column) NumberDepth() int {
	t, depth := listType(c.data.DataType()), 0
	for list, ok := t.(arrow.ListLikeType); ok; list, ok = t.(arrow.ListLikeType) {
		t = listType(list.Elem())
		depth++
	}
	if !isNumber(t) {
		return 0
	}
	return depth
}

func (c Column) wrongType(wanted string) error {
	if c.missing {
		return c.Errorf(-1, "is missing")
	}
	return c.Errorf(-1, "holds %s, not %s", c.Type(), wanted)
}

// firstNull returns the first row without a value, or -1.
func (c Column) firstNull() int {
	if c.data.NullN() > 0 {
		for row := range c.Len() {
			if c.IsNull(row) {
				return row
			}
		}
	}
	return -1
}

// ErrNoValue is the cause of an error about a null.
var ErrNoValue = errors.New("has no value")

// Complete returns an error if the column is missing or a row has no value.
func (c Column) Complete() error {
	if c.missing {
		return c.wrongType("")
	}
	if row := c.firstNull(); row >= 0 {
		return c.Errorf(row, "%w", ErrNoValue)
	}
	return nil
}

// Strings returns each value as text, and "" for a null. The column may hold any plain type.
// The strings share the batch's memory.
func (c Column) Strings() ([]string, error) {
	if isNested(c.data.DataType()) || c.missing {
		return nil, c.wrongType("text")
	}
	values := make([]string, c.Len())
	if c.IsNumber() && c.data.NullN() == 0 {
		formatNumbers(values, c.data)
		return values, nil
	}
	if text, ok := c.data.(*array.String); ok && text.NullN() == 0 && text.Len() > 0 && isASCII(text.ValueBytes()) {
		for row := range values {
			values[row] = text.Value(row)
		}
		return values, nil
	}
	for row := range values {
		if c.IsNull(row) {
			continue
		}
		values[row] = scalarText(c.data, row)
		if !utf8.ValidString(values[row]) {
			return nil, c.Errorf(row, "is not UTF-8 text")
		}
	}
	return values, nil
}

func isASCII(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf })
}

// Blobs returns the values of a column made by NewBlobs, sharing the batch's memory.
func (c Column) Blobs() ([][]byte, error) { return values[[]byte](c, "bytes") }

// Bools returns the values of a column of truth values, or of text such as TRUE.
func (c Column) Bools() ([]bool, error) {
	if !c.IsText() {
		return values[bool](c, "true or false")
	}
	cells, err := c.Strings()
	all := make([]bool, len(cells))
	for row, cell := range cells {
		all[row], err = strconv.ParseBool(strings.TrimSpace(cell))
		if err != nil {
			return nil, c.Errorf(row, "holds %.40q, not true or false", cell)
		}
	}
	return all, err
}

func values[T any](c Column, wanted string) ([]T, error) {
	data, ok := c.data.(valueArray[T])
	if !ok {
		return nil, c.wrongType(wanted)
	}
	all := make([]T, c.Len())
	for row := range all {
		all[row] = data.Value(row)
	}
	return all, c.Complete()
}
