package parquetio

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// unconverted stands for a type that has no annotation in the older scheme.
const unconverted deprecated.ConvertedType = -1

// pairing is an Arrow type and its form in Parquet, by the older annotation and by the newer.
type pairing struct {
	arrow     arrow.DataType
	physical  format.Type
	converted deprecated.ConvertedType
	logical   format.LogicalTypeValue
}

func pairings() []pairing {
	numbers, others := arrow.PrimitiveTypes, arrow.FixedWidthTypes
	return []pairing{
		{others.Boolean, format.Boolean, unconverted, nil},
		{numbers.Int32, format.Int32, unconverted, nil},
		{numbers.Int64, format.Int64, unconverted, nil},
		{numbers.Float32, format.Float, unconverted, nil},
		{numbers.Float64, format.Double, unconverted, nil},
		{arrow.BinaryTypes.Binary, format.ByteArray, unconverted, nil},
		{&arrow.TimestampType{Unit: arrow.Microsecond}, format.Int96, unconverted, nil},
		{arrow.Null, format.Int32, unconverted, &format.NullType{}},
		{numbers.Int8, format.Int32, deprecated.Int8, &format.IntType{BitWidth: 8, IsSigned: true}},
		{numbers.Int16, format.Int32, deprecated.Int16, &format.IntType{BitWidth: 16, IsSigned: true}},
		{numbers.Uint8, format.Int32, deprecated.Uint8, &format.IntType{BitWidth: 8}},
		{numbers.Uint16, format.Int32, deprecated.Uint16, &format.IntType{BitWidth: 16}},
		{numbers.Uint32, format.Int32, deprecated.Uint32, &format.IntType{BitWidth: 32}},
		{numbers.Uint64, format.Int64, deprecated.Uint64, &format.IntType{BitWidth: 64}},
		{others.Date32, format.Int32, deprecated.Date, &format.DateType{}},
		{others.Time32ms, format.Int32, deprecated.TimeMillis, nil},
		{others.Time64us, format.Int64, deprecated.TimeMicros, nil},
		{arrow.BinaryTypes.String, format.ByteArray, deprecated.UTF8, &format.StringType{}},
		{arrow.BinaryTypes.String, format.ByteArray, deprecated.Enum, nil},
		{arrow.BinaryTypes.String, format.ByteArray, deprecated.Json, nil},
		{others.Timestamp_ms, format.Int64, deprecated.TimestampMillis, nil},
		{others.Timestamp_us, format.Int64, deprecated.TimestampMicros, nil},
	}
}

// leafType returns the Arrow type of a column. One with an unknown annotation keeps its stored type.
func leafType(e format.SchemaElement) arrow.DataType {
	switch logical := e.LogicalType.Value.(type) {
	case *format.NullType:
		return arrow.Null
	case *format.Float16Type:
		if e.Type.V == format.FixedLenByteArray && e.TypeLength.V == 2 {
			return arrow.FixedWidthTypes.Float16
		}
	case *format.TimeType:
		if unit := unitOf(logical.Unit); unit == arrow.Millisecond && e.Type.V == format.Int32 {
			return &arrow.Time32Type{Unit: unit}
		} else if unit != arrow.Millisecond && e.Type.V == format.Int64 {
			return &arrow.Time64Type{Unit: unit}
		}
	case *format.TimestampType:
		if e.Type.V == format.Int64 {
			return timestampType(logical)
		}
	}
	isNarrow := e.Type.V == format.Int32 || e.Type.V == format.Int64 || e.Type.V == format.FixedLenByteArray && e.TypeLength.V <= 16
	if e.ConvertedType == thrift.New(deprecated.Decimal) && isNarrow {
		return &arrow.Decimal128Type{Precision: e.Precision.V, Scale: e.Scale.V}
	}
	var t arrow.DataType = &arrow.FixedSizeBinaryType{ByteWidth: int(e.TypeLength.V)}
	for _, p := range pairings() {
		isBare := p.converted == unconverted && p.logical == nil
		if p.physical == e.Type.V && (isBare || p.converted != unconverted && e.ConvertedType == thrift.New(p.converted)) {
			t = p.arrow
		}
	}
	return t
}

func unitOf(unit format.TimeUnit) arrow.TimeUnit {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return arrow.Millisecond
	case *format.MicroSeconds:
		return arrow.Microsecond
	default:
		return arrow.Nanosecond
	}
}

func timestampType(logical *format.TimestampType) arrow.DataType {
	t := &arrow.TimestampType{Unit: unitOf(logical.Unit)}
	if logical.IsAdjustedToUTC {
		t.TimeZone = "UTC"
	}
	return t
}

// leafElement describes how a type is stored. Types that Parquet lacks are stored as text.
func leafElement(t arrow.DataType) (e format.SchemaElement) {
	fixed := func(width int) format.SchemaElement {
		return format.SchemaElement{Type: thrift.New(format.FixedLenByteArray), TypeLength: thrift.New(int32(width))}
	}
	switch t := t.(type) {
	case *arrow.FixedSizeBinaryType:
		return fixed(t.ByteWidth)
	case *arrow.LargeBinaryType:
		return leafElement(arrow.BinaryTypes.Binary)
	case *arrow.Float16Type:
		e = fixed(2)
		e.LogicalType.Value = &format.Float16Type{}
		return e
	case *arrow.Decimal128Type:
		e = fixed(16)
		e.ConvertedType, e.Precision, e.Scale = thrift.New(deprecated.Decimal), thrift.New(t.Precision), thrift.New(t.Scale)
		return e
	case *arrow.TimestampType:
		units := map[arrow.TimeUnit]format.TimeUnitValue{
			arrow.Millisecond: &format.MilliSeconds{}, arrow.Microsecond: &format.MicroSeconds{}, arrow.Nanosecond: &format.NanoSeconds{},
		}
		if unit, ok := units[t.Unit]; ok {
			e.Type = thrift.New(format.Int64)
			e.LogicalType.Value = &format.TimestampType{IsAdjustedToUTC: t.TimeZone != "", Unit: format.TimeUnit{Value: unit}}
			return e
		}
	}
	for _, p := range pairings() {
		if arrow.TypeEqual(p.arrow, t) {
			e.Type, e.LogicalType.Value = thrift.New(p.physical), p.logical
			if p.converted != unconverted {
				e.ConvertedType = thrift.New(p.converted)
			}
			return e
		}
	}
	return leafElement(arrow.BinaryTypes.String)
}
