package ingest

import (
	"fmt"
	"slices"
	"strings"

	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/table"
)

// OtherFields lists the columns that describe t's rows, beside the coordinates: its numbers, text and labels,
// but not its ids, nodes or lists. A label that is a number may be a class or a measurement, so it is a Code.
func (l *VectorLayout) OtherFields(t table.Table) (fields []prepare.Field) {
	for _, c := range t.Schema.Without(l.Columns...).Without(t.Meta.Index...).Without(t.Meta.IDColumn).Columns() {
		notation := t.Meta.Numerals.Of(c)
		isLabel := isAnswerName(c.Name()) || strings.EqualFold(c.Name(), table.Label)
		isNumber := c.IsNumber() || slices.Contains([]table.Notation{table.JSONNumbers, table.DecimalPoint, table.DecimalComma}, notation)
		field := prepare.Field{Name: c.Name()}
		switch {
		case isNoCoordinate(c.Name()) && !isLabel || notation.Depth() > 0:
			continue
		case isNumber && isLabel:
			field.Role = prepare.Code
		case isNumber:
			field.Role = prepare.Number
		case c.IsText() || c.IsBool() || c.IsJSON():
			field.Role = prepare.Text
		default:
			continue
		}
		fields = append(fields, field)
	}
	return fields
}

// InventedName is that of a coordinate, from 0, which has none of its own.
func InventedName(coordinate int) string { return fmt.Sprint(inventedPrefix, coordinate+1) }

// IsInvented reports whether a name is of the kind that InventedName gives.
func IsInvented(name string) bool { return strings.HasPrefix(name, inventedPrefix) }
