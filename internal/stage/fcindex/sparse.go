package fcindex

import (
	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/pkg/table"
)

// AcceptEither refuses a table that is neither an index nor an inverted file.
func AcceptEither(t table.Table) error {
	if t.Meta.Kind == collection.KindInverted {
		return nil
	}
	return Accept(t)
}

// Invert makes the inverted file of sparse signatures, less those that are marked as deleted. If nodes is not 0,
// and they have none, it deals them in turn to so many. It tells progress how many are read.
func Invert(t table.Table, nodes int, progress func(done int)) (table.Table, error) {
	dealt := 0
	t, err := t.Map(func(b table.Batch) (table.Batch, error) {
		if b.Has(table.Deleted) {
			kept, _, err := splitDeleted(b)
			if err != nil {
				return b, err
			}
			b = b.Take(kept).Without(table.Deleted)
		}
		if nodes > 0 && !b.Has(table.Node) {
			b = b.With(table.NewNumbers(table.Node, batch.Map(batch.Range(b.Rows()), func(row int) uint32 { return uint32((dealt + row) % nodes) })))
			dealt += b.Rows()
		}
		return b, nil
	})
	if err != nil {
		return table.Table{}, err
	}
	return collection.Invert(t, progress)
}

// UpdateInverted makes changes to an inverted file. The outcome is whole once the new one has been read.
func UpdateInverted(file table.Seekable, changes Changes, progress func(done int)) (table.Table, *Outcome, error) {
	old, err := collection.OpenInverted(file)
	if err != nil {
		return table.Table{}, nil, err
	}
	revised, outcome, err := UpdateTable(old.Take(batch.Range(len(old.IDs))), changes)
	if err != nil {
		return table.Table{}, nil, err
	}
	revised, err = collection.Invert(revised, progress)
	return revised, outcome, err
}

// OpenTags indexes the keywords of an inverted file, for a search by those alone.
func OpenTags(c *collection.Collection) (*Index, error) {
	documents := table.Of(table.Meta{IDColumn: c.Table.Meta.IDColumn}, c.Rows)
	documents.Name = c.Table.Name
	draft, err := Build(documents, DefaultSettings, func(int) {})
	if err != nil {
		return nil, err
	}
	t, err := draft.Table()
	if err != nil {
		return nil, err
	}
	t.Name = c.Table.Name
	file, err := t.ReadSeekable()
	if err != nil {
		return nil, err
	}
	return Open(file)
}
