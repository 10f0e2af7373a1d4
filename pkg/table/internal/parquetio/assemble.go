package parquetio

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/bitutil"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/parquet-go/parquet-go/format"
)

var errTooLarge = errors.New("a few rows of the Parquet file pass the limit of 2 GiB")

// assemble builds a field's array from the same rows of each column.
func (r *Reader) assemble(f field, columns []entries) (arrow.ArrayData, error) {
	own := columns[f.leaf]
	if len(own.definitions) > math.MaxInt32 {
		return nil, errTooLarge
	}
	valid := own.validity(f.place)
	buffers := [][]byte{packBits(valid)}
	var children []arrow.ArrayData
	for _, child := range f.children {
		data, err := r.assemble(child, columns)
		if err != nil {
			return nil, err
		}
		if children = append(children, data); f.Type.ID() == arrow.STRUCT && data.Len() != len(valid) {
			return nil, damaged("the fields of %q differ in length", f.Name)
		}
	}
	switch l := r.leaves[f.leaf]; f.Type.ID() {
	case arrow.NULL:
		return array.NewNull(len(valid)).Data(), nil
	case arrow.STRUCT:
	case arrow.LIST:
		buffers = append(buffers, own.offsets(f.place))
	case arrow.STRING, arrow.BINARY:
		offsets, all, err := joinBlobs(own.blobs, valid)
		if err != nil {
			return nil, err
		}
		buffers = append(buffers, offsets, all)
	case arrow.BOOL:
		buffers = append(buffers, packBits(spread(own.fixed, 1, valid)))
	default:
		buffers = append(buffers, spread(convert(own.fixed, l, f.Type), byteWidth(f.Type), valid))
	}
	wrapped := make([]*memory.Buffer, len(buffers))
	for i, buffer := range buffers {
		wrapped[i] = memory.NewBufferBytes(buffer)
	}
	return array.NewData(f.Type, len(valid), wrapped, children, len(valid)-bitutil.CountSetBits(buffers[0], 0, len(valid)), 0), nil
}

func byteWidth(t arrow.DataType) int { return t.(arrow.FixedWidthDataType).BitWidth() / 8 }

// validity has a byte for each slot at a place: 1 for a value and 0 for a null.
func (e entries) validity(at place) []byte {
	var valid []byte
	for i, definition := range e.definitions {
		switch {
		case !at.opens(e.repetitions[i], definition):
		case definition >= at.defined:
			valid = append(valid, 1)
		default:
			valid = append(valid, 0)
		}
	}
	return valid
}

func (e entries) offsets(list place) (offsets []byte) {
	item, items := list.item(), uint32(0)
	for i, definition := range e.definitions {
		if list.opens(e.repetitions[i], definition) {
			offsets = le.AppendUint32(offsets, items)
		}
		if item.opens(e.repetitions[i], definition) {
			items++
		}
	}
	return le.AppendUint32(offsets, items)
}

func packBits(bits []byte) []byte {
	packed := make([]byte, (len(bits)+7)/8)
	for i, bit := range bits {
		packed[i/8] |= bit << (i % 8)
	}
	return packed
}

// spread leaves a gap for each null.
func spread(dense []byte, width int, valid []byte) []byte {
	if !slices.Contains(valid, 0) {
		return dense[: width*len(valid) : len(dense)]
	}
	spaced := make([]byte, width*len(valid))
	for i, isValid := range valid {
		if isValid == 1 {
			copy(spaced[i*width:], cut(&dense, width))
		}
	}
	return spaced
}

func joinBlobs(blobs [][]byte, valid []byte) (offsets, all []byte, err error) {
	total := 0
	for _, blob := range blobs {
		total += len(blob)
	}
	if total > math.MaxInt32 {
		return nil, nil, errTooLarge
	}
	offsets, all = make([]byte, 4, 4*len(valid)+4), make([]byte, 0, total)
	for _, isValid := range valid {
		if isValid == 1 {
			all, blobs = append(all, blobs[0]...), blobs[1:]
		}
		offsets = le.AppendUint32(offsets, uint32(len(all)))
	}
	return offsets, all, nil
}

// convert turns stored values into Arrow's, where their sizes or byte orders differ.
func convert(stored []byte, l leaf, t arrow.DataType) []byte {
	width, isDecimal := byteWidth(t), t.ID() == arrow.DECIMAL128
	if width == l.width && !isDecimal {
		return stored
	}
	converted := make([]byte, 0, len(stored)/l.width*width)
	for value := range slices.Chunk(stored, l.width) {
		if l.physical == format.Int96 { // nanoseconds of a Julian day
			const unixDay, microsPerDay = 2_440_588, 86_400_000_000
			converted = le.AppendUint64(converted, le.Uint64(value)/1000+(uint64(le.Uint32(value[8:]))-unixDay)*microsPerDay)
			continue
		}
		if l.physical == format.FixedLenByteArray {
			slices.Reverse(value)
		}
		converted = resize(converted, value, width, true)
	}
	return converted
}

// resize appends a little-endian integer at another width.
func resize(dst, integer []byte, width int, signed bool) []byte {
	var fill byte
	if signed && integer[len(integer)-1] >= 0x80 {
		fill = 0xff
	}
	for i := range width {
		if i < len(integer) {
			dst = append(dst, integer[i])
		} else {
			dst = append(dst, fill)
		}
	}
	return dst
}
