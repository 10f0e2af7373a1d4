package arrowio

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
)

// Members of the union Type in Schema.fbs, and their field numbers.
const (
	typeInt, typeDecimal, typeList, typeUnion, typeFixedSizeBinary = 2, 7, 12, 14, 15
	typeFixedSizeList                                              = 16
	typeMap, typeRunEnds, typeListView, typeLargeListView          = 17, 22, 25, 26

	intBitWidth, decimalBitWidth, binaryByteWidth, listSize = 0, 2, 0, 0
)

// eachField visits the fields of a schema at every depth, with the column that each is part of. It
// panics unless the library can load the schema in memory proportional to its size.
func eachField(m message, visit func(column string, field object)) {
	budget := 4 * len(m.header)
	spend := func(n int) {
		budget -= n + 4
		if budget < 0 {
			panic("the schema claims more than it holds")
		}
	}
	pair := func(o object) { spend(len(o.vector(pairKey, 1)) + len(o.vector(pairValue, 1))) }
	var descend func(column string, field object, depth int)
	descend = func(column string, field object, depth int) {
		if depth > maxDepth {
			panic(unsupported(column, fmt.Sprintf("with more than %d levels", maxDepth)))
		}
		spend(len(field.vector(fieldName, 1)))
		visit(column, field)
		field.eachChild(fieldMetadata, pair)
		field.eachChild(fieldChildren, func(child object) { descend(column, child, depth+1) })
	}
	schema := root(m.header).child(messageHeader)
	schema.eachChild(schemaMetadata, pair)
	schema.eachChild(schemaFields, func(field object) { descend(string(field.vector(fieldName, 1)), field, 0) })
}

func unsupported(column, typeName string) refusal {
	return refusal{fmt.Errorf("column %q: type %s is not supported", column, typeName)}
}

// rewritten returns a copy of a schema in which change has seen each field.
func rewritten(m message, change func(column string, field object)) message {
	m.header = slices.Clone(m.header)
	eachField(m, change)
	eachField(m, func(string, object) {}) // in damaged data, a change may reach other parts
	return m
}

func (o object) typeID() byte      { return o.GetByteSlot(slot(fieldTypeID), 0) }
func (o object) setTypeID(id byte) { o.MutateByteSlot(slot(fieldTypeID), id) }

// narrowDecimalBytes is the width of a decimal32 or decimal64, which the library lacks; otherwise 0.
func narrowDecimalBytes(field object) int32 {
	if field.typeID() != typeDecimal {
		return 0
	}
	if bits := field.child(fieldType).GetInt32Slot(slot(decimalBitWidth), 128); bits == 32 || bits == 64 {
		return bits / 8
	}
	return 0
}

func isAlwaysEmpty(list object) bool {
	return list.child(fieldType).GetInt32Slot(slot(listSize), 0) == 0
}

// makeLoadable gives a field a type whose arrays the library loads and validate checks.
func makeLoadable(column string, field object) {
	switch field.typeID() {
	case typeUnion:
		panic(unsupported(column, "union"))
	case typeRunEnds:
		panic(unsupported(column, "run_end_encoded"))
	case typeListView, typeLargeListView:
		panic(unsupported(column, "list_view"))
	case typeFixedSizeList:
		if isAlwaysEmpty(field) {
			panic(unsupported(column, "fixed_size_list[0]"))
		}
	}
	if width := narrowDecimalBytes(field); width > 0 {
		field.setTypeID(typeFixedSizeBinary)
		field.child(fieldType).MutateInt32Slot(slot(binaryByteWidth), width)
	}
}

// makeDescribable gives a field a type that the library reads without loss.
func makeDescribable(column string, field object) {
	switch field.typeID() {
	case typeInt:
		if field.child(fieldType).GetInt32Slot(slot(intBitWidth), 0) == 128 {
			panic(unsupported(column, "int128"))
		}
	case typeListView, typeLargeListView:
		field.setTypeID(typeList)
	case typeFixedSizeList:
		if isAlwaysEmpty(field) {
			field.setTypeID(typeList)
		}
	case typeMap:
		field.setTypeID(typeListView)
	}
	if narrowDecimalBytes(field) > 0 {
		field.child(fieldType).MutateInt32Slot(slot(decimalBitWidth), 128)
	}
}

func describe(schema message) (*arrow.Schema, error) {
	loader, err := newLoader(rewritten(schema, makeDescribable), nil)
	if err != nil {
		return nil, err
	}
	return loader.Schema(), nil
}

// DecodeSchema reads a schema that stands alone, as Reader.Schema gives it.
func DecodeSchema(encoded []byte) (_ *arrow.Schema, err error) {
	defer catchDamage(&err)
	if bytes.HasPrefix(encoded, []byte(continuation)) {
		encoded = encoded[len(continuation):]
	}
	return describe(message{header: encoded[4:]})
}

// EncodeSchema returns the schema of an empty record, as a stream would start.
func EncodeSchema(empty arrow.Record) ([]byte, error) {
	var encoded bytes.Buffer
	_, err := NewWriter(&encoded, empty, false)
	return encoded.Bytes(), err
}
