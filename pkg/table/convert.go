package table

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/decimal128"
	"github.com/apache/arrow/go/v15/arrow/decimal256"
	"github.com/apache/arrow/go/v15/arrow/float16"

	"gossipdex/pkg/table/internal/parquetio"
)

// convertValues is retype for values that must be changed one by one.
func convertValues(a arrow.Array, t arrow.DataType) (arrow.Array, error) {
	builder := array.NewBuilder(allocator, t)
	builder.Reserve(a.Len())
	for row := range a.Len() {
		if a.IsNull(row) {
			builder.AppendNull()
		} else if !appendConverted(builder, t, a, row) {
			return nil, fmt.Errorf("a value that %s cannot hold exactly is not supported", typeName(t))
		}
	}
	return builder.NewArray(), nil
}

// appendConverted reports false if the builder, whose type is t, cannot hold the value.
func appendConverted(builder array.Builder, t arrow.DataType, a arrow.Array, row int) (ok bool) {
	var raw []byte
	if blobs, isBlobs := a.(valueArray[[]byte]); isBlobs {
		raw = blobs.Value(row)
	}
	switch builder := builder.(type) {
	case *array.StringBuilder:
		builder.Append(scalarText(a, row))
		return !isNested(a.DataType())
	case *array.FixedSizeBinaryBuilder:
		return appendIf(len(raw) == t.(*arrow.FixedSizeBinaryType).ByteWidth, func() { builder.Append(raw) })
	case *array.Float16Builder:
		return appendIf(len(raw) == 2, func() { builder.Append(float16.FromLEBytes(raw)) })
	case *array.MonthDayNanoIntervalBuilder:
		return appendIf(len(raw) == 12, func() { builder.Append(parquetio.Interval(raw)) })
	case *array.Int64Builder:
		count, ok := ticks(a, row, unitOf(a.DataType()))
		builder.Append(count)
		return ok
	case *array.DurationBuilder:
		count, ok := ticks(a, row, unitOf(t))
		builder.Append(arrow.Duration(count))
		return ok
	case *array.TimestampBuilder:
		count, ok := ticks(a, row, unitOf(t))
		builder.Append(arrow.Timestamp(count))
		return ok
	case *array.Decimal128Builder:
		digits := digitsAt(a, row, t.(arrow.DecimalType).GetScale())
		return appendIf(digits != nil && digits.BitLen() < 128, func() { builder.Append(decimal128.FromBigInt(digits)) })
	case *array.Decimal256Builder:
		digits := digitsAt(a, row, t.(arrow.DecimalType).GetScale())
		return appendIf(digits != nil && digits.BitLen() < 256, func() { builder.Append(decimal256.FromBigInt(digits)) })
	default:
		return false
	}
}

func appendIf(fits bool, appendValue func()) bool {
	if fits {
		appendValue()
	}
	return fits
}

func unitOf(t arrow.DataType) arrow.TimeUnit {
	if temporal, ok := t.(arrow.TemporalWithUnit); ok {
		return temporal.TimeUnit()
	}
	return arrow.Nanosecond
}

// ticks counts a timestamp or a duration in a unit. An int64 is such a count already.
func ticks(a arrow.Array, row int, unit arrow.TimeUnit) (count int64, exact bool) {
	var moment time.Time
	switch a := a.(type) {
	case *array.Int64:
		return a.Value(row), true
	case *array.Timestamp:
		moment = instant(int64(a.Value(row)), unitOf(a.DataType()))
	case *array.Duration:
		moment = instant(int64(a.Value(row)), unitOf(a.DataType()))
	case *array.FixedSizeBinary:
		if len(a.Value(row)) != 12 {
			return 0, false
		}
		moment = parquetio.Int96(a.Value(row))
	default:
		return 0, false
	}
	tick := int64(unit.Multiplier())
	count = moment.Unix()*(int64(time.Second)/tick) + int64(moment.Nanosecond())/tick
	return count, instant(count, unit).Equal(moment)
}

func instant(count int64, unit arrow.TimeUnit) time.Time {
	tick := int64(unit.Multiplier())
	perSecond := int64(time.Second) / tick
	return time.Unix(count/perSecond, count%perSecond*tick)
}

// digitsAt returns a decimal times 10^scale, or nil if that may not be whole. Four or eight bytes
// are a decimal32 or decimal64 of that scale.
func digitsAt(a arrow.Array, row int, scale int32) *big.Int {
	var digits *big.Int
	switch a := a.(type) {
	case *array.Decimal128:
		digits = a.Value(row).BigInt()
	case *array.Decimal256:
		digits = a.Value(row).BigInt()
	case *array.FixedSizeBinary:
		switch raw := a.Value(row); len(raw) {
		case 4:
			return big.NewInt(int64(int32(binary.LittleEndian.Uint32(raw))))
		case 8:
			return big.NewInt(int64(binary.LittleEndian.Uint64(raw)))
		}
	}
	if digits == nil {
		return nil
	}
	zeros := int64(scale - a.DataType().(arrow.DecimalType).GetScale())
	if zeros < 0 {
		return nil
	}
	return digits.Mul(digits, new(big.Int).Exp(big.NewInt(10), big.NewInt(zeros), nil))
}
