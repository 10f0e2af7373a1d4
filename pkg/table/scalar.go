package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // a zone has the same offset on a machine that lacks the database

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// scalarText formats a value that is neither null nor nested.
func scalarText(data arrow.Array, row int) string {
	if isNumber(data.DataType()) {
		return string(appendNumber(nil, data, row))
	}
	if times, ok := data.(*array.Timestamp); ok {
		return timestampText(times, row)
	}
	return data.ValueStr(row)
}

// timestampText follows RFC 3339. A time without a zone gets no offset.
func timestampText(times *array.Timestamp, row int) string {
	t := times.DataType().(*arrow.TimestampType)
	moment := instant(int64(times.Value(row)), t.Unit).UTC()
	if t.TimeZone == "" {
		return moment.Format("2006-01-02T15:04:05.999999999")
	}
	zone, _ := t.GetZone()                                   // UTC for an unknown one, which is the same moment
	if _, offset := moment.In(zone).Zone(); offset%60 == 0 { // the seconds of an old local time cannot be written
		moment = moment.In(zone)
	}
	return moment.Format(time.RFC3339Nano)
}

// appendDecimal is exact, which the library's way through floats is not.
func appendDecimal(dst []byte, data arrow.Array, row int) []byte {
	scale := max(0, data.DataType().(arrow.DecimalType).GetScale())
	digits := digitsAt(data, row, scale)
	if digits.Sign() < 0 {
		dst = append(dst, '-')
	}
	dst = fmt.Appendf(dst, "%0*d", int(scale)+1, digits.Abs(digits))
	if scale == 0 {
		return dst
	}
	return slices.Insert(dst, len(dst)-int(scale), '.')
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
	case *array.Decimal128, *array.Decimal256:
		return appendDecimal(dst, data, row)
	default:
		return append(dst, data.ValueStr(row)...)
	}
}

// appendFloat keeps a decimal point, so that readers that guess types see floats in every row.
func appendFloat(dst []byte, f float64, bits int) []byte {
	if size := math.Abs(f); !(size < 1e16) || size != 0 && size < 1e-4 { // as Python does
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}
