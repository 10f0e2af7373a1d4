package fcindex

import (
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Documents is a whole table of documents.
type Documents struct {
	Rows     table.Batch // every column, as it came
	IDColumn string
	IDs      []string       // as text
	Keywords []keywords.Set // folded
}

// ReadDocuments reads a table that has keywords. Without ids, its rows are numbered from 0.
func ReadDocuments(t table.Table) (Documents, error) {
	t, err := RequireKeywords(t, table.KindDocuments)
	if err != nil {
		return Documents{}, err
	}
	rows, err := t.ReadAll()
	if err != nil {
		return Documents{}, err
	}
	return newDocuments(t, rows)
}

func newDocuments(t table.Table, rows table.Batch) (d Documents, err error) {
	d = Documents{Rows: rows, IDColumn: t.Meta.IDColumn}
	if d.IDs, err = ingest.UniqueIDs(t, rows); err != nil {
		return Documents{}, err
	}
	d.Keywords, err = ReadKeywords(rows)
	return d, err
}

func (d Documents) publication(row int, stamp uint64) freecore.Publication {
	return freecore.Publication{Stamp: freecore.Stamp(stamp), ID: d.IDs[row], Keywords: d.Keywords[row]}
}

// WithoutKeywords lists the ids of the documents that no query can find.
func (d Documents) WithoutKeywords() []string {
	var ids []string
	for row, description := range d.Keywords {
		if len(description) == 0 {
			ids = append(ids, d.IDs[row])
		}
	}
	return ids
}

// RequireKeywords returns t with ids, or an error unless it can serve as the wanted documents or queries.
func RequireKeywords(t table.Table, wanted table.Kind) (table.Table, error) {
	if t.Meta.Kind == table.KindResults {
		return table.Table{}, t.WrongKind(string(wanted), "") // though it has the keywords of its queries
	}
	if err := t.Require(string(wanted), table.Keywords); err != nil {
		return table.Table{}, err
	}
	return ingest.WithIDs(t)
}

// ReadKeywords folds the keywords of each row.
func ReadKeywords(rows table.Batch) ([]keywords.Set, error) {
	lists, err := rows.Column(table.Keywords).StringLists()
	sets := make([]keywords.Set, len(lists))
	for row, words := range lists {
		sets[row] = keywords.NewSet(words)
	}
	return sets, err
}
