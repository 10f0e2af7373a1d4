package fcindex

import (
	"cmp"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/table"
)

// layoutVersion changes with the index table's columns, and with anything that moves what a node
// holds: the folding of keywords, the hashes or the ring's ids.
const layoutVersion = 3

// details is what an index table's metadata holds beyond that of any table.
type details struct {
	Version int `json:"version"`
	Settings
	IDColumn  string         `json:"id_column"`
	NextStamp freecore.Stamp `json:"next_stamp"`
	Space     Space          `json:"space,omitzero"`
	Totals
}

// Totals count the documents that an index holds, and all that was ever sent to publish in it.
type Totals struct {
	Documents  int `json:"documents"`
	Signatures int `json:"signatures"` // the documents that have one, with cells
	// Publications counts each addition and each removal; a new description is one of each.
	Publications    int64 `json:"publications"`
	PublishMessages int64 `json:"publish_messages"`
	PublishBytes    int64 `json:"publish_bytes"`
}

// The columns of an index table, and the fields of its lists.
const (
	listsColumn, stampsColumn, documentsColumn               = "lists", "stamps", "documents"
	kindField, keyField, rankField, chunkField, recordsField = "kind", "key", "rank", "chunk", "records"
)

// block is a row of an index table. The first is the directory, which has the first list id of each
// block of lists and the first stamp of each block of documents. Those blocks follow, in order.
type block struct {
	lists     freecore.Snapshot
	stamps    []uint64
	documents table.Batch // one for each stamp, except in the directory
}

func (b block) row() table.Batch {
	n := len(b.lists)
	kinds, ranks, keys, chunks, records := make([]uint32, n), make([]uint32, n), make([]uint64, n), make([]uint64, n), make([][]byte, n)
	for i, list := range b.lists {
		kinds[i], ranks[i], keys[i], chunks[i], records[i] = uint32(list.Kind), list.Rank, uint64(list.Key), uint64(list.Chunk), list.Records
	}
	lists := table.NewStructs("", table.NewNumbers(kindField, kinds), table.NewNumbers(keyField, keys),
		table.NewNumbers(rankField, ranks), table.NewNumbers(chunkField, chunks), table.NewBlobs(recordsField, records))
	return table.NewBatch(
		table.NewLists(listsColumn, lists, []int{0, n}),
		table.NewNumberLists(stampsColumn, [][]uint64{b.stamps}),
		table.NewLists(documentsColumn, table.NewStructs("", b.documents.Columns()...), []int{0, b.documents.Rows()}),
	)
}

func readBlock(row table.Batch) (b block, err error) {
	lists, listsErr := readLists(row)
	stamps, stampsErr := table.NumberLists[uint64](row.Column(stampsColumn))
	b.documents, err = openStructs(row.Column(documentsColumn))
	if err := cmp.Or(listsErr, stampsErr, err); err != nil {
		return block{}, err
	}
	b.stamps = stamps[0]
	b.lists, err = lists.all()
	return b, err
}

func openStructs(c table.Column) (table.Batch, error) {
	items, _, err := c.Items()
	if err != nil {
		return table.Batch{}, err
	}
	return items.Fields()
}
