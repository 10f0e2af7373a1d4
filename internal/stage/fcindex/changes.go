package fcindex

import (
	"fmt"
	"slices"

	"gossipdex/internal/collection"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Changes are what an update does to an index.
type Changes struct {
	// Put has the documents to add, or to replace those with their ids. It may be the zero value.
	Put       Documents
	Delete    []string    // ids
	Source    table.Table // that they came from
	batchRows int         // of its largest batch
}

// ReadChanges reads a table of documents with ids, some of which may be marked as deleted.
func ReadChanges(t table.Table) (Changes, error) {
	if collection.IsSparse(t) {
		return Changes{}, t.Errorf("it holds sparse signatures, which FreeCore cannot search: peer serve --share answers from them, and fcindex makes their own inverted file")
	}
	changes, err := ReadRowChanges(t)
	if err != nil || len(changes.Put.IDs) == 0 {
		return changes, err
	}
	if err := requireDescriptions(t); err != nil {
		return Changes{}, err
	}
	err = changes.Put.readDescriptions(t)
	return changes, err
}

// AcceptChanges refuses a table whose rows cannot be changes.
func AcceptChanges(t table.Table) error {
	if t.Meta.Kind.IsIndex() || t.Meta.Kind == table.KindResults {
		return t.WrongKind(string(table.KindDocuments), "")
	}
	if t.Meta.IDColumn == "" {
		return t.Errorf("an update goes by id, and it has no id column (name one with --id-column)")
	}
	return nil
}

// ReadRowChanges is ReadChanges for UpdateTable, whose rows may have any columns.
func ReadRowChanges(t table.Table) (Changes, error) {
	if err := AcceptChanges(t); err != nil {
		return Changes{}, err
	}
	changes := Changes{Source: t}
	t, _ = t.Map(func(b table.Batch) (table.Batch, error) { // which cannot fail
		changes.batchRows = max(changes.batchRows, b.Rows())
		return b, nil
	})
	rows, err := t.ReadAll()
	if err != nil {
		return Changes{}, err
	}
	ids, err := ingest.UniqueIDs(t, rows)
	if err != nil {
		return Changes{}, err
	}
	kept, deleted, err := ingest.SplitDeleted(rows)
	for _, row := range deleted {
		changes.Delete = append(changes.Delete, ids[row])
	}
	if err != nil || len(kept) == 0 {
		return changes, err
	}
	if len(kept) < rows.Rows() {
		rows = rows.Take(kept)
	}
	changes.Put = Documents{Rows: rows.Without(table.Deleted), IDColumn: t.Meta.IDColumn}
	changes.Put.IDs, err = ingest.IDs(t, rows)
	return changes, err
}

// deletion stands in pending for a row of Put.
const deletion = -1

// Pending gives, for each id that the changes name, its row of Put, or a negative number to delete it.
func (c *Changes) Pending() (map[string]int, error) {
	pending := make(map[string]int, len(c.Put.IDs))
	for row, id := range c.Put.IDs {
		pending[id] = row
	}
	for _, id := range c.Delete {
		if row, named := pending[id]; named && row != deletion {
			return nil, fmt.Errorf("the document %q is to be both published and deleted", id)
		}
		pending[id] = deletion
	}
	return pending, nil
}

// unknown gives the ids to delete that are still pending.
func (c *Changes) unknown(pending map[string]int) []string {
	return slices.DeleteFunc(slices.Clone(c.Delete), func(id string) bool { return pending[id] != deletion })
}

// after is the rows of a table followed by those to put, with the columns of both.
func (c *Changes) after(old table.Table) (table.Table, error) {
	put, idColumn := c.Put, old.Meta.IDColumn
	if len(put.IDs) == 0 {
		return old, nil
	}
	if put.IDColumn != idColumn && put.Rows.Has(idColumn) && put.Rows.Column(idColumn).Name() != put.IDColumn {
		return table.Table{}, c.Source.Errorf("its ids are in %q, and those of the index in %q (choose with --id-column)", put.IDColumn, idColumn)
	}
	if err := collection.CheckAlike(old, c.Source); err != nil {
		return table.Table{}, err
	}
	rows := put.Rows.Without(put.IDColumn).WithFirst(put.Rows.Column(put.IDColumn).Named(idColumn))
	// They go on in batches no larger than those that they came in, as readers hold several at a time.
	var batches []table.Batch
	for first := 0; first < rows.Rows(); first += c.batchRows {
		batches = append(batches, rows.Slice(first, min(first+c.batchRows, rows.Rows())))
	}
	theirs := table.Of(c.Source.Meta, batches...)
	theirs.Name = c.Source.Name
	return table.Join([]table.Table{old, theirs})
}
