package table

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// Fields opens a column made by NewStructs, as a batch with a column for each field.
func (c Column) Fields() (Batch, error) {
	structs, ok := c.data.(*array.Struct)
	if !ok {
		return Batch{}, c.wrongType("structs")
	}
	fields := Batch{rows: c.Len(), origins: c.origins}
	for i, field := range structs.DataType().(*arrow.StructType).Fields() {
		fields.columns = append(fields.columns, Column{name: field.Name, data: structs.Field(i)})
	}
	return fields, c.Complete()
}
