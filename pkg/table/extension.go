package table

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// The canonical extensions whose values have a spelling of their own.
const (
	jsonExtension = "arrow.json"
	uuidExtension = "arrow.uuid"
	boolExtension = "arrow.bool8"
)

// extension is any Arrow extension type: a name and parameters that give plain values a meaning.
// The library keeps only the types that were registered with it, and so would drop a user's own.
type extension struct {
	arrow.ExtensionBase
	name, parameters string
	matrix           matrixShape
}

type extensionArray struct{ array.ExtensionArrayBase }

func newExtension(name, parameters string, storage arrow.DataType) *extension {
	e := &extension{ExtensionBase: arrow.ExtensionBase{Storage: storage}, name: name, parameters: parameters}
	if name == "arrow.fixed_shape_tensor" {
		e.matrix = parseMatrixShape(parameters, storage)
	}
	return e
}

func (*extension) ArrayType() reflect.Type { return reflect.TypeFor[extensionArray]() }
func (e *extension) ExtensionName() string { return e.name }
func (e *extension) String() string        { return e.name }
func (e *extension) Serialize() string     { return e.parameters }

func (e *extension) Deserialize(storage arrow.DataType, parameters string) (arrow.ExtensionType, error) {
	return newExtension(e.name, parameters, storage), nil
}

func (e *extension) ExtensionEquals(other arrow.ExtensionType) bool {
	return e.name == other.ExtensionName() && e.parameters == other.Serialize() && arrow.TypeEqual(e.Storage, other.StorageType())
}

func (e *extension) isJSON() bool {
	return e.name == jsonExtension && (e.Storage.ID() == arrow.STRING || e.Storage.ID() == arrow.LARGE_STRING)
}

func (e *extension) isUUID() bool {
	return e.name == uuidExtension && arrow.TypeEqual(e.Storage, &arrow.FixedSizeBinaryType{ByteWidth: 16})
}

func (e *extension) isBool() bool { return e.name == boolExtension && e.Storage.ID() == arrow.INT8 }

func (a *extensionArray) extension() *extension { return a.DataType().(*extension) }

// ValueStr spells a value that is neither null nor nested.
func (a *extensionArray) ValueStr(row int) string {
	switch e := a.extension(); {
	case e.isUUID():
		id := a.Storage().(*array.FixedSizeBinary).Value(row)
		return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	case e.isBool():
		return strconv.FormatBool(a.Storage().(*array.Int8).Value(row) != 0)
	default:
		return scalarText(a.Storage(), row)
	}
}

// extensionName is "" for a plain type.
func extensionName(t arrow.DataType) string {
	if e, ok := t.(*extension); ok {
		return e.name
	}
	return ""
}

// storageType is the plain type in which t keeps its values.
func storageType(t arrow.DataType) arrow.DataType {
	if e, ok := t.(*extension); ok {
		return e.Storage
	}
	return t
}

func isNested(t arrow.DataType) bool {
	_, nested := storageType(t).(arrow.NestedType)
	return nested
}

// NewJSON makes a column of JSON values, each given as its text. Strings returns that text, and
// JSON Lines output holds the value itself.
func NewJSON(name string, raw []string) Column {
	return newBinary(name, newExtension(jsonExtension, "", arrow.BinaryTypes.String), raw)
}

// IsJSON reports whether the column is of the type that NewJSON makes.
func (c Column) IsJSON() bool {
	e, ok := c.data.DataType().(*extension)
	return ok && e.isJSON()
}
