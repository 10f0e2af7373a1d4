package table

import (
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/bitutil"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"gossipdex/pkg/vec"
)

// Number is an element type that columns are built from and read as.
type Number interface {
	uint8 | uint16 | uint32 | uint64 | int32 | int64 | float32 | float64
}

func typeOf[T Number]() arrow.DataType {
	types := arrow.PrimitiveTypes
	switch any(T(0)).(type) {
	case uint8:
		return types.Uint8
	case uint16:
		return types.Uint16
	case uint32:
		return types.Uint32
	case uint64:
		return types.Uint64
	case int32:
		return types.Int32
	case int64:
		return types.Int64
	case float32:
		return types.Float32
	default:
		return types.Float64
	}
}

func bufferOf[T Number](values []T) *memory.Buffer {
	return memory.NewBufferBytes(vec.Reinterpret[byte](values))
}

func newColumn(name string, t arrow.DataType, rows int, buffers []*memory.Buffer, children ...Column) Column {
	var childData []arrow.ArrayData
	for _, child := range children {
		childData = append(childData, child.data.Data())
	}
	buffers = append([]*memory.Buffer{nil}, buffers...)
	return Column{name: name, data: array.MakeFromData(array.NewData(t, rows, buffers, childData, 0, 0))}
}

// NewNumbers makes a column that shares the memory of values.
func NewNumbers[T Number](name string, values []T) Column {
	return newColumn(name, typeOf[T](), len(values), []*memory.Buffer{bufferOf(values)})
}

// NewStrings makes a column of text.
func NewStrings(name string, values []string) Column {
	return newBinary(name, arrow.BinaryTypes.String, values)
}

// NewBlobs makes a column of byte strings.
func NewBlobs(name string, values [][]byte) Column {
	return newBinary(name, arrow.BinaryTypes.Binary, values)
}

func newBinary[T string | []byte](name string, t arrow.DataType, values []T) Column {
	offsets := make([]int, len(values)+1)
	for i, v := range values {
		offsets[i+1] = offsets[i] + len(v)
	}
	all := make([]byte, 0, offsets[len(values)])
	for _, v := range values {
		all = append(all, v...)
	}
	return newColumn(name, t, len(values), []*memory.Buffer{offsetBuffer(offsets), bufferOf(all)})
}

func offsetBuffer(offsets []int) *memory.Buffer {
	if offsets[len(offsets)-1] > math.MaxInt32 {
		panic("table: a batch holds more than 2^31 items")
	}
	narrow := make([]int32, len(offsets))
	for i, offset := range offsets {
		narrow[i] = int32(offset)
	}
	return bufferOf(narrow)
}

func bitmap(values []bool) (bits *memory.Buffer, unset int) {
	packed := make([]byte, bitutil.BytesForBits(int64(len(values))))
	for i, v := range values {
		if v {
			bitutil.SetBit(packed, i)
		} else {
			unset++
		}
	}
	return bufferOf(packed), unset
}

// NewBools makes a column of truth values.
func NewBools(name string, values []bool) Column {
	bits, _ := bitmap(values)
	return newColumn(name, arrow.FixedWidthTypes.Boolean, len(values), []*memory.Buffer{bits})
}

// NewNulls makes a column without values or type.
func NewNulls(name string, rows int) Column { return Column{name: name, data: array.NewNull(rows)} }

// NewLists makes a column whose row i lists the items from offsets[i] up to offsets[i+1].
// The first offset is 0.
func NewLists(name string, items Column, offsets []int) Column {
	return newColumn(name, arrow.ListOf(items.data.DataType()), len(offsets)-1, []*memory.Buffer{offsetBuffer(offsets)}, items)
}

// Flatten joins lists into the items and offsets that NewLists takes.
func Flatten[T any](lists [][]T) (items []T, offsets []int) {
	offsets = make([]int, 1, len(lists)+1)
	for _, list := range lists {
		items = append(items, list...)
		offsets = append(offsets, len(items))
	}
	return items, offsets
}

// NewStringLists makes a column of lists of text.
func NewStringLists(name string, lists [][]string) Column {
	items, offsets := Flatten(lists)
	return NewLists(name, NewStrings("", items), offsets)
}

// NewNumberLists makes a column of lists of numbers.
func NewNumberLists[T Number](name string, lists [][]T) Column {
	items, offsets := Flatten(lists)
	return NewLists(name, NewNumbers("", items), offsets)
}

// NewStructs makes a column whose rows have the given fields.
func NewStructs(name string, fields ...Column) Column {
	return newColumn(name, arrow.StructOf(NewBatch(fields...).record(nil).Schema().Fields()...), fields[0].Len(), nil, fields...)
}

// NewVectors makes a column of fixed-size lists that shares the memory of m.
func NewVectors(name string, m vec.Matrix) Column {
	elements := NewNumbers("", m.Floats)
	if m.IsBytes() {
		elements = NewNumbers("", m.Bytes)
	}
	return NewFixedLists(name, elements, m.Dim)
}

// NewFixedLists makes a column whose rows each list the next length items.
func NewFixedLists(name string, items Column, length int) Column {
	return newColumn(name, arrow.FixedSizeListOf(int32(length), items.data.DataType()), items.Len()/length, nil, items)
}

// NewRawNumbers makes a column that shares the memory of little-endian numbers, whose type is
// named as in NumPy, such as f4. It reports whether it knows that type.
func NewRawNumbers(name, numpyType string, raw []byte) (c Column, ok bool) {
	types := arrow.PrimitiveTypes
	t, ok := map[string]arrow.DataType{
		"b1": types.Uint8, "u1": types.Uint8, "u2": types.Uint16, "u4": types.Uint32, "u8": types.Uint64,
		"i1": types.Int8, "i2": types.Int16, "i4": types.Int32, "i8": types.Int64,
		"f2": arrow.FixedWidthTypes.Float16, "f4": types.Float32, "f8": types.Float64,
	}[numpyType]
	if !ok {
		return Column{}, false
	}
	return newColumn(name, t, len(raw)/t.(arrow.FixedWidthDataType).Bytes(), []*memory.Buffer{bufferOf(raw)}), true
}

// WithNulls returns a newly built column with a null wherever present is false.
func (c Column) WithNulls(present []bool) Column {
	bits, absent := bitmap(present)
	if data := c.data.Data(); absent > 0 {
		buffers := append([]*memory.Buffer{bits}, data.Buffers()[1:]...)
		c.data = array.MakeFromData(array.NewData(data.DataType(), c.Len(), buffers, data.Children(), absent, 0))
	}
	return c
}
