package arrowio

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/bitutil"
)

var errShortBuffer = errors.New("its values are fewer than its rows need")

// validate checks that every row of a freshly loaded array can be read, which the library does not.
// An array that takes no space, such as one of nulls, may have up to maxUnbacked rows.
func validate(data arrow.ArrayData, maxUnbacked int) error {
	n := data.Len()
	if n < 0 || data.NullN() < 0 || n > maxUnbacked && !holdsBytes(data) {
		return errShortBuffer
	}
	if n == 0 || data.DataType().ID() == arrow.NULL {
		return nil
	}
	if data.NullN() > 0 {
		if bitmap := bytesOf(data, 0); 8*len(bitmap) < n || bitutil.CountSetBits(bitmap, 0, n) != n-data.NullN() {
			return errors.New("its count of nulls is wrong")
		}
	}
	for _, child := range data.Children() {
		if err := validate(child, maxUnbacked); err != nil {
			return err
		}
	}
	return validateValues(data)
}

func holdsBytes(data arrow.ArrayData) bool {
	return len(data.Buffers()) > 1 || slices.ContainsFunc(data.Children(), holdsBytes)
}

func validateValues(data arrow.ArrayData) error {
	n, enough := data.Len(), true
	switch t := data.DataType().(type) {
	case *arrow.DictionaryType:
		return validateDictionary(array.NewDictionaryData(data))
	case *arrow.StringType, *arrow.BinaryType:
		return validateOffsets(arrow.Int32Traits.CastFromBytes(bytesOf(data, 1)), n, len(bytesOf(data, 2)))
	case *arrow.LargeStringType, *arrow.LargeBinaryType:
		return validateOffsets(arrow.Int64Traits.CastFromBytes(bytesOf(data, 1)), n, len(bytesOf(data, 2)))
	case *arrow.ListType, *arrow.MapType:
		return validateOffsets(arrow.Int32Traits.CastFromBytes(bytesOf(data, 1)), n, data.Children()[0].Len())
	case *arrow.LargeListType:
		return validateOffsets(arrow.Int64Traits.CastFromBytes(bytesOf(data, 1)), n, data.Children()[0].Len())
	case arrow.BinaryViewDataType:
		return validateViews(data)
	case *arrow.FixedSizeListType:
		enough = data.Children()[0].Len()/n >= int(t.Len())
	case *arrow.StructType:
		for _, child := range data.Children() {
			enough = enough && child.Len() >= n
		}
	case arrow.FixedWidthDataType:
		enough = t.BitWidth() >= 0 && 8*len(bytesOf(data, 1))/n >= t.BitWidth()
	default:
		return fmt.Errorf("type %s is not supported", t)
	}
	if !enough {
		return errShortBuffer
	}
	return nil
}

func bytesOf(data arrow.ArrayData, buffer int) []byte {
	if b := data.Buffers()[buffer]; b != nil {
		return b.Bytes()
	}
	return nil
}

func validateOffsets[T int32 | int64](offsets []T, rows, limit int) error {
	if len(offsets) <= rows || int(offsets[rows]) > limit {
		return errShortBuffer
	}
	previous := T(0)
	for _, offset := range offsets[:rows+1] {
		if offset < previous {
			return errors.New("its offsets go backwards")
		}
		previous = offset
	}
	return nil
}

func validateDictionary(d *array.Dictionary) error {
	if err := errors.Join(validate(d.Indices().Data(), 0), validate(d.Dictionary().Data(), d.Len())); err != nil {
		return errors.New("its dictionary is damaged")
	}
	for i := range d.Len() {
		if d.IsValid(i) && uint(d.GetValueIndex(i)) >= uint(d.Dictionary().Len()) {
			return errors.New("an index lies outside its dictionary")
		}
	}
	return nil
}

func validateViews(data arrow.ArrayData) error {
	views := arrow.ViewHeaderTraits.CastFromBytes(bytesOf(data, 1))
	if len(views) < data.Len() {
		return errShortBuffer
	}
	for i := range views[:data.Len()] {
		view := &views[i]
		if data.NullN() > 0 && !bitutil.BitIsSet(bytesOf(data, 0), i) || uint(view.Len()) <= 12 {
			continue
		}
		buffer := 2 + int(view.BufferIndex())
		offset := int(view.BufferOffset())
		if buffer < 2 || buffer >= len(data.Buffers()) || offset < 0 || view.Len() < 0 || offset+view.Len() > len(bytesOf(data, buffer)) {
			return errShortBuffer
		}
	}
	return nil
}
