package fcindex

import (
	"cmp"

	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/table"
)

// layoutVersion changes with the index table's columns, and with anything that moves what a node
// holds: the folding of keywords, the hashes or the ring's ids.
const layoutVersion = 3

// textVersion is that of an index with free text, which a build that knows only layoutVersion would search wrongly.
const textVersion = 4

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
	lists := table.NewStructs("",
		table.NewNumbers(kindField, batch.Map(b.lists, func(l freecore.List) uint32 { return uint32(l.Kind) })),
		table.NewNumbers(keyField, batch.Map(b.lists, func(l freecore.List) uint64 { return uint64(l.Key) })),
		table.NewNumbers(rankField, batch.Map(b.lists, func(l freecore.List) uint32 { return l.Rank })),
		table.NewNumbers(chunkField, batch.Map(b.lists, func(l freecore.List) uint64 { return uint64(l.Chunk) })),
		table.NewBlobs(recordsField, batch.Map(b.lists, func(l freecore.List) []byte { return l.Records })),
	)
	return table.NewBatch(
		table.NewLists(listsColumn, lists, []int{0, len(b.lists)}),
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
