package fcindex

import (
	"gossipdex/internal/collection"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// UpdateTable makes changes to a plain table as it streams past. The rows that are put go last. The
// outcome is whole once the table has been read.
func UpdateTable(old table.Table, changes Changes) (table.Table, *Outcome, error) {
	pending, err := changes.Pending()
	if err != nil {
		return table.Table{}, nil, err
	}
	outcome := new(Outcome)
	outcome.Added = len(changes.Put.IDs)
	kept, err := outcome.unnamed(old, pending)
	if err == nil {
		kept, err = changes.after(kept)
	}
	if err == nil && HasSignatures(kept) {
		_, err = collection.CellsOf(kept)
	}
	return kept.Finally(func() error {
		outcome.Unknown = changes.unknown(pending)
		return nil
	}), outcome, err
}

// unnamed is the rows of a table that no pending change names. It settles the others as they pass.
func (o *Outcome) unnamed(old table.Table, pending map[string]int) (table.Table, error) {
	switch {
	case AcceptEither(old) == nil:
		return table.Table{}, old.Errorf("it is an index, which --update changes")
	case old.Meta.IDColumn == "":
		return table.Table{}, old.Errorf("an update goes by id, and it has no id column")
	}
	return old.Map(func(b table.Batch) (table.Batch, error) {
		ids, err := ingest.IDs(old, b)
		return keep(b, o.settle(ids, pending)), err
	})
}

// keep is Take for rising rows, without a copy if they are all.
func keep(b table.Batch, rows []int) table.Batch {
	if len(rows) == b.Rows() {
		return b
	}
	return b.Take(rows)
}

// settle counts and clears the changes that name some old rows, and gives the other rows.
func (o *Outcome) settle(ids []string, pending map[string]int) (kept []int) {
	for row, id := range ids {
		switch put, named := pending[id]; {
		case !named:
			kept = append(kept, row)
		case put == deletion:
			o.Deleted++
		default:
			o.Added--
			o.Replaced++
		}
		delete(pending, id)
	}
	return kept
}
