package fcindex

import (
	"encoding/json"

	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/table"
)

// A query decompresses whole blocks, so they are as small as is worth a batch's overhead.
const (
	blockBytes     = 64 << 10
	blockDocuments = 256
)

// Table is the index table. The draft must not change until it is written.
func (d *Draft) Table() (table.Table, error) {
	d.details.Documents = len(d.stamps)
	details, err := json.Marshal(d.details)
	if err != nil {
		return table.Table{}, err
	}
	d.meta.Details = details
	none := d.Documents.Rows.Take(nil)
	directory := block{documents: none}
	var runs []freecore.Snapshot
	for _, run := range batch.ByWeight(d.store.Snapshot(), blockBytes, freecore.List.Size) {
		runs = append(runs, run)
		directory.lists = append(directory.lists, freecore.List{ListID: run[0].ListID})
	}
	for first := 0; first < len(d.stamps); first += blockDocuments {
		directory.stamps = append(directory.stamps, d.stamps[first])
	}
	t := table.Of(d.meta, directory.row())
	t.Batches = func(yield func(table.Batch, error) bool) {
		more := yield(directory.row(), nil)
		for i := 0; more && i < len(runs); i++ {
			more = yield(block{lists: runs[i], documents: none}.row(), nil)
		}
		for first := 0; more && first < len(d.stamps); first += blockDocuments {
			end := min(first+blockDocuments, len(d.stamps))
			more = yield(block{stamps: d.stamps[first:end], documents: d.Documents.Rows.Slice(first, end)}.row(), nil)
		}
	}
	return t, nil
}
