// Package peer is the table side of the real network's index: it turns rows into the publications
// of package index, and what a search finds there into the results of package fcquery.
package peer

import (
	"context"

	"gossipdex/internal/p2p/index"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/search"
)

// Publishing says by whom and how documents are published.
type Publishing struct {
	Publisher string
	Metric    search.Metric // if not empty, how signatures are to be compared
	Again     bool          // publish documents anew even if they have not changed
}

// Publish makes changes to a publisher's documents, as index.Client.Publish does. It sends nothing
// unless all of them are valid.
func Publish(ctx context.Context, client *index.Client, changes fcindex.Changes, p Publishing, progress func(done int)) (index.Outcome, error) {
	all, err := changesOf(changes, p.Publisher)
	if err != nil {
		return index.Outcome{}, err
	}
	if err := announceSpace(ctx, client, changes, p.Metric); err != nil {
		return index.Outcome{}, err
	}
	return client.Publish(ctx, all, p.Again, progress)
}

func changesOf(changes fcindex.Changes, publisher string) ([]index.Change, error) {
	pending, err := changes.Pending()
	if err != nil {
		return nil, err
	}
	put := changes.Put
	rows, err := rowsOf(put)
	if err != nil {
		return nil, err
	}
	all := make([]index.Change, len(put.IDs))
	isInteger := hasIntegerIDs(put)
	for row := range all {
		all[row], err = index.Put(publisher, put.Publication(row, 0, put.Signatures.Space), isInteger, rows[row])
		if err != nil {
			return nil, put.Rows.Errorf(row, "%w", err)
		}
	}
	for _, id := range changes.Delete {
		if _, isFirst := pending[id]; isFirst {
			all = append(all, index.Delete(index.Name{Publisher: publisher, ID: id}))
		}
		delete(pending, id)
	}
	return all, nil
}
