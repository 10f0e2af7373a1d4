package table

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// scalarText spells a value that is neither null nor nested.
func scalarText(data arrow.Array, row int) string {
	if isNumber(data.DataType()) {
		return string(appendNumber(nil, data, row))
	}
	return data.ValueStr(row)
}

// spellAll spells numbers as parts of one string, which saves an allocation for each.
func spellAll(texts []string, data arrow.Array) {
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
	if dst = strconv.AppendFloat(dst, f, 'f', -1, bits); bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

func appendJSONString(dst []byte, s string) []byte {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == utf8.RuneError }) {
		return append(append(append(dst, '"'), s...), '"')
	}
	quoted, _ := json.Marshal(s) // cannot fail for a string
	return append(dst, quoted...)
}

func appendJSON(dst []byte, data arrow.Array, row int) []byte {
	if (Column{data: data}).IsNull(row) {
		return append(dst, "null"...)
	}
	switch data := data.(type) {
	case *array.Boolean:
		return strconv.AppendBool(dst, data.Value(row))
	case array.ListLike:
		start, end := data.ValueOffsets(row)
		dst = append(dst, '[')
		for i := start; i < end; i++ {
			if i > start {
				dst = append(dst, ',')
			}
			dst = appendJSON(dst, data.ListValues(), int(i))
		}
		return append(dst, ']')
	case *array.Struct:
		var fields Batch
		for i, field := range data.DataType().(*arrow.StructType).Fields() {
			fields.columns = append(fields.columns, Column{name: field.Name, data: data.Field(i)})
		}
		return appendJSONRow(dst, fields, row)
	}
	if !isNumber(data.DataType()) {
		return appendJSONString(dst, data.ValueStr(row))
	}
	spelt := appendNumber(dst, data, row)
	if last := spelt[len(spelt)-1]; last == 'N' || last == 'f' { // JSON has no NaN or Inf
		return append(dst, "null"...)
	}
	return spelt
}
