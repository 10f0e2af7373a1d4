package table

import (
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"gossipdex/pkg/vec"
)

// retype returns the same values in another layout, sharing what memory it can. A value that t
// cannot hold is an error.
func retype(a arrow.Array, t arrow.DataType) (arrow.Array, error) {
	if a.Len() == 0 || a.DataType().ID() == arrow.NULL {
		return nulls(t, a.Len()), nil
	}
	if e, ok := t.(*extension); ok {
		storage, err := retype(a, e.Storage)
		if err != nil {
			return nil, err
		}
		return array.NewExtensionArrayWithStorage(e, storage), nil
	}
	switch a := a.(type) {
	case array.ExtensionArray:
		return retype(a.Storage(), t)
	case *array.Dictionary:
		return lookUp(a, t)
	case *array.StringView, *array.BinaryView:
		return retype(take(a, sequence(0, a.Len())), t)
	}
	from := a.DataType()
	fixed, toFixed := t.(*arrow.FixedSizeListType)
	switch {
	case toFixed && from.ID() == arrow.LIST:
		return fixLength(a.(*array.List), fixed)
	case from.ID() == t.ID() && isNested(t), hasOffsets(from) && hasOffsets(t):
		return relabel(a, t)
	case arrow.TypeEqual(from, t):
		return a, nil
	case from.ID() == arrow.FIXED_SIZE_LIST && t.ID() == arrow.LIST:
		items, offsets, _ := Column{data: a}.Items() // which cannot fail for lists
		return retype(NewLists("", items, offsets).WithNulls(presence(a)).data, t)
	default:
		return convertValues(a, t)
	}
}

func presence(a arrow.Array) []bool {
	present := make([]bool, a.Len())
	for row := range present {
		present[row] = a.IsValid(row)
	}
	return present
}

func lookUp(d *array.Dictionary, t arrow.DataType) (arrow.Array, error) {
	values, err := retype(d.Dictionary(), t)
	if err != nil {
		return nil, err
	}
	rows := make([]int, d.Len())
	for i := range rows {
		rows[i] = d.GetValueIndex(i)
		if d.IsNull(i) {
			rows[i] = -1
		}
	}
	return take(values, rows), nil
}

func hasOffsets(t arrow.DataType) bool {
	_, ok := t.(arrow.OffsetsDataType)
	return ok
}

func hasLargeOffsets(t arrow.DataType) bool {
	return t.ID() == arrow.LARGE_LIST || arrow.IsLargeBinaryLike(t.ID())
}

// relabel retypes between layouts that differ at most in their children and the width of their offsets.
func relabel(a arrow.Array, t arrow.DataType) (arrow.Array, error) {
	data := a.Data()
	fields := fieldsIn(t)
	if len(fields) != len(data.Children()) {
		return nil, cannotHold(t, a)
	}
	children := make([]arrow.ArrayData, len(fields))
	for i, child := range data.Children() {
		retyped, err := retype(array.MakeFromData(child), fields[i].Type)
		if err != nil {
			return nil, err
		}
		children[i] = retyped.Data()
	}
	buffers := append([]*memory.Buffer(nil), data.Buffers()...)
	count := data.Offset() + data.Len() + 1
	wasLarge := hasLargeOffsets(a.DataType())
	isLarge := hasLargeOffsets(t)
	switch {
	case isLarge && !wasLarge:
		wide, _ := convert[int64](vec.Reinterpret[int32](buffers[1].Bytes())[:count])
		buffers[1] = bufferOf(wide)
	case wasLarge && !isLarge:
		narrow, tooLarge := convert[int32](vec.Reinterpret[int64](buffers[1].Bytes())[:count])
		if tooLarge >= 0 {
			return nil, fmt.Errorf("a batch holds more than %d items", math.MaxInt32)
		}
		buffers[1] = bufferOf(narrow)
	}
	return array.MakeFromData(array.NewData(t, a.Len(), buffers, children, a.NullN(), data.Offset())), nil
}

func cannotHold(t arrow.DataType, a arrow.Array) error {
	return fmt.Errorf("%s cannot hold its values of %s", typeName(t), typeName(a.DataType()))
}

// fixLength turns lists into lists of fixed size, in which even a null has items.
func fixLength(lists *array.List, t *arrow.FixedSizeListType) (arrow.Array, error) {
	length := int(t.Len())
	if lists.NullN()*length > 1<<26 {
		return nil, fmt.Errorf("so many nulls of type %s are not supported", typeName(t))
	}
	items, offsets, _ := Column{data: lists}.Items() // which cannot fail for lists
	var padded []int
	for row := range lists.Len() {
		if lists.IsValid(row) && offsets[row+1]-offsets[row] != length {
			return nil, errors.New("a list is not as long as its type says")
		}
		for i := 0; i < length && lists.NullN() > 0; i++ {
			padded = append(padded, offsets[row]+i)
			if lists.IsNull(row) {
				padded[len(padded)-1] = -1
			}
		}
	}
	if padded != nil {
		items = items.Take(padded)
	}
	return relabel(NewFixedLists("", items, length).WithNulls(presence(lists)).data, t)
}
