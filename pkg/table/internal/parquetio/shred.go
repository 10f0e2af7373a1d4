package parquetio

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/parquet-go/parquet-go/format"
)

// entry is one pair of levels on its way down to a leaf.
type entry struct {
	// row is its place in the current array, or -1 below a null or an empty list.
	row                    int32
	repetition, definition uint8
}

// shred calls emit with the array and the entries of each column below data, all of whose fields
// are optional.
func shred(data arrow.Array, above []entry, depth uint8, emit func(arrow.Array, []entry, uint8)) {
	allNull, someNull := data.DataType().ID() == arrow.NULL, data.NullN() > 0
	for i, e := range above {
		if e.row < 0 || allNull || someNull && data.IsNull(int(e.row)) {
			above[i].row = -1
		} else {
			above[i].definition++
		}
	}
	switch data := data.(type) {
	case *array.Struct:
		for i := range data.NumField() {
			shred(data.Field(i), slices.Clone(above), depth, emit)
		}
	case array.ListLike:
		shred(data.ListValues(), itemEntries(data, above, depth+1), depth+1, emit)
	default:
		emit(data, above, depth)
	}
}

func itemEntries(list array.ListLike, lists []entry, depth uint8) []entry {
	items := make([]entry, 0, len(lists)+list.ListValues().Len())
	for _, e := range lists {
		var start, end int64
		if e.row >= 0 {
			start, end = list.ValueOffsets(int(e.row))
		}
		if start == end {
			items = append(items, entry{-1, e.repetition, e.definition})
		}
		for repetition := e.repetition; start < end; start, repetition = start+1, depth {
			items = append(items, entry{int32(start), repetition, e.definition + 1})
		}
	}
	return items
}

// appendLevels writes one level of each entry as runs, after their length.
func appendLevels(page []byte, all []entry, level func(entry) uint8) []byte {
	var runs []byte
	for start, end := 0, 1; start < len(all); start, end = end, end+1 {
		value := level(all[start])
		for end < len(all) && level(all[end]) == value {
			end++
		}
		runs = append(binary.AppendUvarint(runs, uint64(end-start)<<1), value)
	}
	return append(le.AppendUint32(page, uint32(len(runs))), runs...)
}

// appendValues writes the values of a leaf in the plain encoding.
func appendValues(page []byte, data arrow.Array, all []entry, element format.SchemaElement) []byte {
	all = slices.DeleteFunc(all, func(e entry) bool { return e.row < 0 })
	width, _ := widthOf(element) // leafElement gives only types that have one
	switch {
	case len(all) == 0:
		return page
	case element.Type.V == format.Boolean:
		bits := make([]byte, len(all))
		for i, e := range all {
			if data.(*array.Boolean).Value(int(e.row)) {
				bits[i] = 1
			}
		}
		return append(page, packBits(bits)...)
	case width == 0:
		text := data.ValueStr
		if blobs, ok := data.(interface{ ValueString(int) string }); ok {
			text = blobs.ValueString
		}
		for _, e := range all {
			value := text(int(e.row))
			page = append(le.AppendUint32(page, uint32(len(value))), value...)
		}
		return page
	}
	id, size := data.DataType().ID(), byteWidth(data.DataType())
	stored, signed := data.Data().Buffers()[1].Bytes()[size*data.Data().Offset():], arrow.IsSignedInteger(id)
	page = slices.Grow(page, width*len(all))
	for _, e := range all {
		if page = resize(page, stored[size*int(e.row):][:size], width, signed); id == arrow.DECIMAL128 {
			slices.Reverse(page[len(page)-width:])
		}
	}
	return page
}
