package parquetio

import (
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// place is where a field's values stand among the levels of a column below it. A value has a slot
// at each entry that repeats at depth or above and whose definition reaches slot. It is null unless
// the definition reaches defined.
type place struct{ depth, slot, defined uint8 }

// item is the place of the items of a list.
func (p place) item() place { return place{p.depth + 1, p.defined + 1, p.defined + 1} }

func (p place) opens(repetition, definition uint8) bool {
	return repetition <= p.depth && definition >= p.slot
}

// field is a list, a struct or a leaf of the schema.
type field struct {
	arrow.Field
	place
	children []field
	// leaf numbers the field's own column, or the first one below it.
	leaf int
}

// leaf describes a stored column.
type leaf struct {
	place
	physical format.Type
	// width is the size of a value, and 0 for byte arrays.
	width int
}

// schemaParser turns the footer's depth-first list of elements into fields.
type schemaParser struct {
	elements []format.SchemaElement
	leaves   []leaf
}

func (p *schemaParser) next() format.SchemaElement {
	e := p.elements[0]
	p.elements = p.elements[1:]
	return e
}

func (p *schemaParser) children(parent format.SchemaElement, at place, nesting int) ([]field, error) {
	if nesting > maxDepth || parent.NumChildren.V < 1 {
		return nil, damaged("the group %q is empty or nests too deeply", parent.Name)
	}
	var fields []field
	for range parent.NumChildren.V {
		f, err := p.field(p.next(), at, nesting+1)
		if err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

func (p *schemaParser) field(e format.SchemaElement, at place, nesting int) (field, error) {
	switch e.RepetitionType.V {
	case format.Repeated:
		item, err := p.value(e, at.item(), nesting)
		return listOf(e.Name, item, at), err
	case format.Optional:
		at.defined++
	}
	return p.value(e, at, nesting)
}

func listOf(name string, item field, at place) field {
	if item.Type == nil {
		return field{}
	}
	return field{arrow.Field{Name: name, Type: arrow.ListOf(item.Type), Nullable: true}, at, []field{item}, item.leaf}
}

// value parses an element whose repetition has been accounted for.
func (p *schemaParser) value(e format.SchemaElement, at place, nesting int) (f field, err error) {
	f = field{Field: arrow.Field{Name: e.Name, Nullable: true}, place: at, leaf: len(p.leaves)}
	if e.NumChildren.V == 0 && e.Type.Valid {
		width, err := widthOf(e)
		p.leaves, f.Type = append(p.leaves, leaf{at, e.Type.V, width}), leafType(e)
		return f, err
	}
	isList := isListGroup(e) && e.NumChildren.V == 1 && p.elements[0].RepetitionType.V == format.Repeated
	if f.children, err = p.children(e, at, nesting); err != nil {
		return field{}, err
	}
	if isList {
		item := f.children[0].children[0]
		// The standard form wraps the item in a group; these names mark the older forms that do not.
		if item.Type.ID() == arrow.STRUCT && len(item.children) == 1 && item.Name != "array" && item.Name != e.Name+"_tuple" {
			item = item.children[0]
		}
		return listOf(e.Name, item, at), nil
	}
	f.Type = arrow.StructOf(arrowFields(f.children)...)
	return f, nil
}

func arrowFields(fields []field) []arrow.Field {
	plain := make([]arrow.Field, len(fields))
	for i, f := range fields {
		plain[i] = f.Field
	}
	return plain
}

func isListGroup(e format.SchemaElement) bool {
	switch e.LogicalType.Value.(type) {
	case *format.ListType, *format.MapType:
		return true
	}
	converted, ok := e.ConvertedType.Get()
	return ok && (converted == deprecated.List || converted == deprecated.Map || converted == deprecated.MapKeyValue)
}

func widthOf(e format.SchemaElement) (int, error) {
	switch e.Type.V {
	case format.Boolean:
		return 1, nil
	case format.Int32, format.Float:
		return 4, nil
	case format.Int64, format.Double:
		return 8, nil
	case format.Int96:
		return 12, nil
	case format.ByteArray:
		return 0, nil
	case format.FixedLenByteArray:
		if width := int(e.TypeLength.V); width > 0 && width <= 1<<16 {
			return width, nil
		}
	}
	return 0, fmt.Errorf("column %q: its Parquet type is damaged or not supported", e.Name)
}
