package fcindex

import (
	"slices"

	"gossipdex/internal/collection"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Documents is a whole table of documents.
type Documents struct {
	Rows       table.Batch // every column, as it came
	IDColumn   string
	IDs        []string       // as text
	Keywords   []keywords.Set // folded, with the words of any free text
	Signatures Signatures     // the zero value if the table has none
}

// ReadDocuments reads a table that has keywords, or signatures with cells, or both. Without ids, its rows are numbered from 0.
// Rows that are marked as deleted are left out.
func ReadDocuments(t table.Table) (Documents, error) {
	err := requireDescriptions(t)
	if err == nil {
		t, err = ingest.WithIDs(t)
	}
	if err != nil {
		return Documents{}, err
	}
	rows, err := t.ReadAll()
	if err != nil {
		return Documents{}, err
	}
	if rows.Has(table.Deleted) {
		kept, _, err := ingest.SplitDeleted(rows)
		if err != nil {
			return Documents{}, err
		}
		rows = rows.Take(kept)
	}
	return newDocuments(t, rows)
}

// newDocuments reads some rows of t, whose ids must differ.
func newDocuments(t table.Table, rows table.Batch) (Documents, error) {
	ids, err := ingest.UniqueIDs(t, rows)
	if err != nil {
		return Documents{}, err
	}
	d := Documents{Rows: rows, IDColumn: t.Meta.IDColumn, IDs: ids}
	err = d.readDescriptions(t)
	return d, err
}

func (d *Documents) readDescriptions(t table.Table) (err error) {
	d.Signatures, err = ReadSignatures(t, d.Rows)
	if err == nil {
		d.Keywords, err = collection.ReadDescriptions(d.Rows, t.Meta.TextColumns)
	}
	return err
}

func requireDescriptions(t table.Table) error {
	switch {
	case HasSignatures(t):
		return nil
	case !collection.IsDescribed(t.Schema, t.Meta.TextColumns) && t.Schema.Has(table.Vector):
		return t.Errorf("its signatures have no %s (encode keywords adds those), and it has no %s", collection.CellsColumn, table.Keywords)
	}
	_, err := RequireKeywords(t, table.KindDocuments)
	return err
}

// Publication is what is sent to publish a row in a network whose signatures lie in a space.
func (d Documents) Publication(row int, stamp freecore.Stamp, space Space) freecore.Publication {
	return freecore.Publication{Stamp: stamp, ID: d.IDs[row], Keywords: d.Keywords[row], Signature: d.Signatures.Of(row, space)}
}

// Undescribed lists the ids of the documents that no query can find.
func (d Documents) Undescribed() []string {
	var ids []string
	for row, description := range d.Keywords {
		if len(description) == 0 && !d.Signatures.has(row) {
			ids = append(ids, d.IDs[row])
		}
	}
	return ids
}

// RequireKeywords returns t with ids, or an error unless it can serve as the wanted documents or queries.
// Any of the other columns may stand in for its keywords.
func RequireKeywords(t table.Table, wanted table.Kind, others ...string) (table.Table, error) {
	if t.Meta.Kind == table.KindResults {
		return table.Table{}, t.WrongKind(string(wanted), "") // though it has the keywords of its queries
	}
	switch {
	case collection.IsDescribed(t.Schema, t.Meta.TextColumns) || slices.ContainsFunc(others, t.Schema.Has):
		return ingest.WithIDs(t)
	case len(t.Meta.TextColumns) > 0:
		return table.Table{}, t.WrongKind(string(wanted), `it has neither the column "keywords" nor the text of `+table.Abridge(t.Meta.TextColumns))
	}
	return table.Table{}, t.WrongKind(string(wanted), `it has no column "keywords", and --keywords-column names no other, nor --text-column one of free text`)
}
