package table

import (
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// Numbers returns a column of any numeric type as T, sharing its memory if it has that type.
// Text is parsed. A null is an error, and so is a value that an integer T cannot hold.
func Numbers[T Number](c Column) ([]T, error) {
	c, err := c.Parsed(DecimalPoint)
	if err != nil {
		return nil, err
	}
	if c.missing || !c.IsNumber() && !c.IsUntyped() {
		return nil, c.wrongType("numbers")
	}
	if err := c.Complete(); err != nil {
		return nil, err
	}
	values, outOfRange := convertArray[T](c.data)
	if outOfRange >= 0 {
		return nil, c.Errorf(outOfRange, "is %s, which is no %s", scalarText(c.data, outOfRange), typeOf[T]())
	}
	return values, nil
}

// Measurements is like Numbers, but gives a copy, with NaN for a null.
func (c Column) Measurements(notation Notation) ([]float64, error) {
	c, err := c.Parsed(notation)
	if err != nil {
		return nil, err
	}
	if c.missing || !c.IsNumber() && !c.IsUntyped() {
		return nil, c.wrongType("numbers")
	}
	values, _ := convertArray[float64](c.data)
	copied := make([]float64, c.Len())
	copy(copied, values)
	if c.data.NullN() > 0 {
		for row := range copied {
			if c.IsNull(row) {
				copied[row] = math.NaN()
			}
		}
	}
	return copied, nil
}

// convertArray returns the values as T, and the first row that T cannot hold, or -1.
func convertArray[T Number](data arrow.Array) (values []T, outOfRange int) {
	switch data := data.(type) {
	case *array.Int8:
		return convert[T](data.Int8Values())
	case *array.Int16:
		return convert[T](data.Int16Values())
	case *array.Int32:
		return convert[T](data.Int32Values())
	case *array.Int64:
		return convert[T](data.Int64Values())
	case *array.Uint8:
		return convert[T](data.Uint8Values())
	case *array.Uint16:
		return convert[T](data.Uint16Values())
	case *array.Uint32:
		return convert[T](data.Uint32Values())
	case *array.Uint64:
		return convert[T](data.Uint64Values())
	case *array.Float16:
		wide := make([]float32, data.Len())
		for i, half := range data.Values() {
			wide[i] = halfToFloat(half.Uint16())
		}
		return convert[T](wide)
	case *array.Decimal128:
		floats := make([]float64, data.Len())
		for i := range floats {
			floats[i] = data.Value(i).ToFloat64(data.DataType().(*arrow.Decimal128Type).Scale)
		}
		return convert[T](floats)
	case *array.Decimal256:
		floats := make([]float64, data.Len())
		for i := range floats {
			floats[i] = data.Value(i).ToFloat64(data.DataType().(*arrow.Decimal256Type).Scale)
		}
		return convert[T](floats)
	case *array.Float32:
		return convert[T](data.Float32Values())
	case *array.Float64:
		return convert[T](data.Float64Values())
	default:
		return nil, -1
	}
}

func convert[To Number, From Number | int8 | int16 | uint16](from []From) (to []To, outOfRange int) {
	if same, ok := any(from).([]To); ok {
		return same, -1
	}
	isInteger := arrow.IsInteger(typeOf[To]().ID())
	to = make([]To, len(from))
	for i, v := range from {
		to[i] = To(v)
		if isInteger && (From(to[i]) != v || (to[i] < 0) != (v < 0)) {
			return nil, i
		}
	}
	return to, -1
}

// halfToFloat widens a float16. The library's own conversion gets subnormal numbers wrong.
func halfToFloat(half uint16) float32 {
	sign := uint32(half&0x8000) << 16
	magnitude := uint32(half&0x7fff) << 13
	if half&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | 0x7f800000 | magnitude)
	}
	return math.Float32frombits(sign|magnitude) * 0x1p112
}
