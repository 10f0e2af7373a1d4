package thumbnail

import (
	"gossipdex/internal/batch"
	"gossipdex/pkg/table"
)

// The columns that hold thumbnails.
const (
	// Column has one a row, as in a table of pairs.
	Column = "thumbnail"
	// ListColumn has a list a row, as in a results table.
	ListColumn = "thumbnails"
)

// NewColumn makes the column of structs named Column. To read a row back from any format, hand a
// Thumbnail to [table.Column.Unmarshal], or a slice of them for ListColumn.
func NewColumn(thumbnails []Thumbnail) table.Column {
	return table.NewStructs(Column,
		table.NewBlobs("jpeg", batch.Map(thumbnails, func(t Thumbnail) []byte { return t.JPEG })),
		table.NewNumbers("width", batch.Map(thumbnails, func(t Thumbnail) int32 { return t.Width })),
		table.NewNumbers("height", batch.Map(thumbnails, func(t Thumbnail) int32 { return t.Height })),
	)
}
