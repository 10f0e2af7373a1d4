package table

import (
	"bytes"
	"math"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// scalarText formats a value that is neither null nor nested.
func scalarText(data arrow.Array, row int) string {
	if isNumber(data.DataType()) {
		return string(appendNumber(nil, data, row))
	}
	return data.ValueStr(row)
}

// formatNumbers formats numbers as parts of one string, which saves an allocation for each.
func formatNumbers(texts []string, data arrow.Array) {
	var all []byte
	ends := make([]int, len(texts))
	for row := range ends {
		all = appendNumber(all, data, row)
		ends[row] = len(all)
	}
	joined, start := string(all), 0
	for row, end := range ends {
		texts[row], start = joined[start:end], end
	}
}

func appendNumber(dst []byte, data arrow.Array, row int) []byte {
	switch data := data.(type) {
	case *array.Uint8:
		return strconv.AppendUint(dst, uint64(data.Value(row)), 10)
	case *array.Int64:
		return strconv.AppendInt(dst, data.Value(row), 10)
	case *array.Float16:
		return appendFloat(dst, float64(halfToFloat(data.Value(row).Uint16())), 32)
	case *array.Float32:
		return appendFloat(dst, float64(data.Value(row)), 32)
	case *array.Float64:
		return appendFloat(dst, data.Value(row), 64)
	case *array.Decimal128:
		return append(dst, data.Value(row).ToString(data.DataType().(*arrow.Decimal128Type).Scale)...)
	default:
		return append(dst, data.ValueStr(row)...)
	}
}

// appendFloat keeps a decimal point, so that readers that guess types see floats in every row.
func appendFloat(dst []byte, f float64, bits int) []byte {
	if size := math.Abs(f); !(size < 1e15) || size != 0 && size < 1e-5 {
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}
