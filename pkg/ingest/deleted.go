package ingest

import (
	"strings"

	"gossipdex/internal/batch"
	"gossipdex/pkg/table"
)

// SplitDeleted tells the rows that are marked as deleted from the others.
func SplitDeleted(rows table.Batch) (kept, deleted []int, err error) {
	if !rows.Has(table.Deleted) {
		return batch.Range(rows.Rows()), nil, nil
	}
	marks, err := rows.Column(table.Deleted).Strings()
	for row, mark := range marks {
		switch strings.ToLower(strings.TrimSpace(mark)) {
		case "true", "yes", "1", "1.0":
			deleted = append(deleted, row)
		case "false", "no", "0", "0.0", "":
			kept = append(kept, row)
		default:
			return nil, nil, rows.Column(table.Deleted).Errorf(row, "holds %q, not true or false", mark)
		}
	}
	return kept, deleted, err
}
