package parquetio

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

// values are the non-null values of a column: fixed holds them end to end, unless they are byte arrays.
type values struct {
	fixed []byte
	blobs [][]byte
}

// decode appends n values from a page. Like all in this file, it panics if the page is too short.
func (v *values) decode(page []byte, n int, encoding format.Encoding, l leaf, dictionary values) error {
	isInteger := l.physical == format.Int32 || l.physical == format.Int64
	switch {
	case n == 0:
	case encoding == format.PlainDictionary || encoding == format.RLEDictionary: //nolint:staticcheck // Spark and older files use the first
		v.lookUp(hybrid[uint32](nil, page[1:], int(page[0]), n), dictionary, l.width)
	case encoding == format.Plain && l.physical == format.Boolean:
		v.fixed = unpack(v.fixed, page, 1, n)
	case encoding == format.RLE && l.physical == format.Boolean:
		v.fixed = hybrid(v.fixed, page[4:], 1, n)
	case encoding == format.Plain && l.width > 0:
		v.fixed = append(v.fixed, page[:n*l.width]...)
	case encoding == format.Plain:
		for range n {
			end := 4 + int(le.Uint32(page))
			v.blobs, page = append(v.blobs, page[4:end]), page[end:]
		}
	case encoding == format.ByteStreamSplit && l.width > 0:
		for i := range n {
			for stream := range l.width {
				v.fixed = append(v.fixed, page[stream*n+i])
			}
		}
	case encoding == format.DeltaBinaryPacked && isInteger:
		integers, _ := deltas(page, n)
		for _, integer := range integers {
			v.fixed = le.AppendUint64(v.fixed, integer)[:len(v.fixed)+l.width]
		}
	case encoding == format.DeltaLengthByteArray && l.width == 0:
		v.blobs = append(v.blobs, lengthsFirst(page, n)...)
	case encoding == format.DeltaByteArray:
		return v.decodePrefixed(page, n, l.width)
	default:
		return fmt.Errorf("the Parquet encoding %s is not supported for its type", encoding)
	}
	return nil
}

func (v *values) lookUp(indices []uint32, dictionary values, width int) {
	entries := slices.Clip(dictionary.fixed)
	v.fixed = slices.Grow(v.fixed, width*len(indices))
	for _, i := range indices {
		switch width {
		case 0:
			v.blobs = append(v.blobs, dictionary.blobs[i])
		case 4:
			v.fixed = le.AppendUint32(v.fixed, le.Uint32(entries[4*int(i):]))
		case 8:
			v.fixed = le.AppendUint64(v.fixed, le.Uint64(entries[8*int(i):]))
		default:
			v.fixed = append(v.fixed, entries[width*int(i):][:width]...)
		}
	}
}

// decodePrefixed reads byte arrays that each repeat some of the one before.
func (v *values) decodePrefixed(page []byte, n, width int) error {
	prefixes, rest := deltas(page, n)
	var value []byte
	total := 0
	for i, suffix := range lengthsFirst(rest, n) {
		value = slices.Concat(slices.Clip(value)[:uint32(prefixes[i])], suffix)
		if total += len(value); !believable(total, len(page)) || width > 0 && len(value) != width {
			return errShort
		}
		if width > 0 {
			v.fixed = append(v.fixed, value...)
		} else {
			v.blobs = append(v.blobs, value)
		}
	}
	return nil
}

func lengthsFirst(page []byte, n int) [][]byte {
	lengths, rest := deltas(page, n)
	blobs := make([][]byte, n)
	for i, length := range lengths {
		blobs[i], rest = rest[:uint32(length)], rest[uint32(length):]
	}
	return blobs
}

func uvarint(data []byte) (value uint64, rest []byte) {
	value, n := binary.Uvarint(data)
	if n <= 0 {
		panic("a page holds less than it claims")
	}
	return value, data[n:]
}

func zigzag(data []byte) (value uint64, rest []byte) {
	value, rest = uvarint(data)
	return value>>1 ^ -(value & 1), rest
}

// unpack appends n values of the given number of bits, which are stored lowest bit first.
func unpack[T uint8 | uint32 | uint64](dst []T, data []byte, bits, n int) []T {
	if bits > 64 || n*bits > 8*len(data) {
		panic("a page holds less than it claims")
	}
	mask := uint64(1)<<bits - 1
	for at := 0; n > 0; at, n = at+bits, n-1 {
		rest, shift := data[at>>3:], at&7
		if len(rest) < 9 {
			var padded [9]byte
			copy(padded[:], rest)
			rest = padded[:]
		}
		dst = append(dst, T((le.Uint64(rest)>>shift|uint64(rest[8])<<(64-shift))&mask))
	}
	return dst
}

// hybrid appends n values stored as runs, each either repeated or bit-packed.
func hybrid[T uint8 | uint32](dst []T, data []byte, bits, n int) []T {
	dst = slices.Grow(dst, n)
	if bits == 0 {
		return append(dst, make([]T, n)...)
	}
	for end := len(dst) + n; len(dst) < end; {
		var header uint64
		header, data = uvarint(data)
		count := int(uint32(header >> 1))
		if header&1 == 1 {
			dst = unpack(dst, data, bits, min(8*count, end-len(dst)))
			data = data[min(count*bits, len(data)):]
			continue
		}
		start := len(dst)
		value := unpack(dst, data, bits, 1)[start]
		dst, data = dst[:min(start+count, end)], data[(bits+7)/8:]
		for i := start; i < len(dst); i++ {
			dst[i] = value
		}
	}
	return dst
}

// deltas reads n integers stored as blocks of bit-packed differences.
func deltas(data []byte, n int) (integers []uint64, rest []byte) {
	blockSize, data := uvarint(data)
	parts, data := uvarint(data)
	count, data := uvarint(data)
	first, data := zigzag(data)
	if count != uint64(n) || blockSize > 1<<24 || parts == 0 || parts > blockSize {
		panic("a page of differences has a wrong header")
	}
	integers = append(make([]uint64, 0, n), first)
	for partSize := int(blockSize / parts); len(integers) < n; {
		var least uint64
		least, data = zigzag(data)
		widths, start := data[:parts], len(integers)
		data = data[parts:]
		for _, bits := range widths {
			if len(integers) < n {
				integers = unpack(integers, data, int(bits), min(partSize, n-len(integers)))
				data = data[min(partSize*int(bits)/8, len(data)):]
			}
		}
		for i := start; i < len(integers); i++ {
			integers[i] += integers[i-1] + least
		}
	}
	return integers, data
}
