package fcquery

import (
	"slices"
	"strings"

	"gossipdex/pkg/table"
)

// A user's column takes one of these prefixes if its name is that of a column of ours.
const (
	queryPrefix    = "query_"
	documentPrefix = "document_"
)

// beside returns ours with a user's columns after it, none of which replaces another.
// Nor does one keep a reserved name, under which a reader would take it for ours.
func beside(ours table.Batch, theirs []table.Column, prefix string, reserved ...string) table.Batch {
	for _, c := range theirs {
		for ours.Has(c.Name()) || slices.Contains(reserved, strings.ToLower(c.Name())) {
			c = c.Named(prefix + c.Name())
		}
		ours = ours.With(c)
	}
	return ours
}

// withIDsFirst puts a copy of the id column in front, under the name that results give it. The
// original stays too, unless it has the plain name table.ID.
func withIDsFirst(rows table.Batch, idColumn, name, prefix string) table.Batch {
	ids := rows.Column(idColumn)
	if strings.EqualFold(idColumn, table.ID) || strings.EqualFold(idColumn, name) {
		rows = rows.Without(idColumn)
	}
	return beside(table.NewBatch(ids.Named(name)), rows.Columns(), prefix)
}
