package fcindex

import (
	"strings"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Deleted is the column that is true where a row of changes only names a document to delete.
const Deleted = "deleted"

// Changes are what an update does to an index.
type Changes struct {
	// Put has the documents to add, or to replace those with their ids. It may be the zero value.
	Put    Documents
	Delete []string // ids
	source table.Table
}

// Source describes the table that the changes came from.
func (c Changes) Source() table.Table { return c.source }

// ReadChanges reads a table of documents with ids, some of which may be marked as Deleted.
func ReadChanges(t table.Table) (Changes, error) {
	if t.Meta.Kind == table.KindIndex || t.Meta.Kind == table.KindResults {
		return Changes{}, t.WrongKind(string(table.KindDocuments), "")
	}
	if t.Meta.IDColumn == "" {
		return Changes{}, t.Errorf("an update goes by id, and it has no id column (name one with --id-column)")
	}
	rows, err := t.ReadAll()
	if err != nil {
		return Changes{}, err
	}
	ids, err := ingest.UniqueIDs(t, rows)
	if err != nil {
		return Changes{}, err
	}
	changes := Changes{source: t}
	kept, err := changes.takeDeletions(rows, ids)
	if err != nil || len(kept) == 0 {
		return changes, err
	}
	if err := requireDescriptions(t); err != nil {
		return Changes{}, err
	}
	if len(kept) < rows.Rows() {
		rows = rows.Take(kept)
	}
	changes.Put, err = newDocuments(t, rows.Without(Deleted))
	return changes, err
}

// takeDeletions notes the ids of the rows that are marked as Deleted, and gives the other rows.
func (c *Changes) takeDeletions(rows table.Batch, ids []string) (kept []int, err error) {
	if !rows.Has(Deleted) {
		return upTo(len(ids)), nil
	}
	marks, err := rows.Column(Deleted).Strings()
	for row, mark := range marks {
		switch strings.ToLower(strings.TrimSpace(mark)) {
		case "true", "1":
			c.Delete = append(c.Delete, ids[row])
		case "false", "0", "":
			kept = append(kept, row)
		default:
			return nil, rows.Column(Deleted).Errorf(row, "holds %q, not true or false", mark)
		}
	}
	return kept, err
}
