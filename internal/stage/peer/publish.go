// Package peer is the table side of the real network's index: it turns rows into the documents
// of package replica, and what a search finds there into the results of package fcquery.
package peer

import (
	"slices"

	"gossipdex/internal/p2p/index"
	"gossipdex/internal/replica"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/search"
)

// Publishing says by whom and how documents are published.
type Publishing struct {
	Publisher string
	Metric    search.Metric // if not empty, how signatures are to be compared
	// Mirror and Again are as in replica.Changes.
	Mirror, Again bool
}

// Publish makes changes to a publisher's documents, as replica.Client.Publish does. It sends nothing
// unless all of them are valid. Text columns of the changes replace the publisher's earlier ones.
func Publish(client *index.Client, changes fcindex.Changes, earlierText []string, p Publishing, progress func(done int)) (replica.Outcome, error) {
	all, err := changesOf(changes, p)
	if err != nil {
		return replica.Outcome{}, err
	}
	if err := announceSpace(client, changes, p.Metric); err != nil {
		return replica.Outcome{}, err
	}
	if textColumns := changes.Source.Meta.TextColumns; textColumns != nil && !slices.Equal(textColumns, earlierText) {
		if err := client.NoteTextColumns(p.Publisher, textColumns); err != nil {
			return replica.Outcome{}, err
		}
	}
	return client.Publish(all, progress)
}

func changesOf(changes fcindex.Changes, p Publishing) (replica.Changes, error) {
	all := replica.Changes{Publisher: p.Publisher, Mirror: p.Mirror, Again: p.Again}
	pending, err := changes.Pending()
	if err != nil {
		return all, err
	}
	put := changes.Put
	rows, err := rowsOf(put)
	if err != nil {
		return all, err
	}
	isInteger := hasIntegerIDs(put)
	all.Put = make([]replica.Document, len(put.IDs))
	for row, id := range put.IDs {
		reference := replica.Reference{Name: replica.Name{Publisher: p.Publisher, ID: id}, IsInteger: isInteger}
		signature := put.Signatures.Of(row, put.Signatures.Space)
		all.Put[row] = replica.Document{Reference: reference, Keywords: put.Keywords[row], Signature: signature, Row: rows[row]}
		if err := all.Put[row].Check(); err != nil {
			return all, put.Rows.Errorf(row, "%w", err)
		}
	}
	for _, id := range changes.Delete {
		if _, isFirst := pending[id]; isFirst {
			all.Delete = append(all.Delete, id)
		}
		delete(pending, id)
	}
	return all, nil
}
