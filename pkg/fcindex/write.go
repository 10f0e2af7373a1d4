package fcindex

import (
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/table"
)

// batchDocuments is about how many documents a batch of nodes holds. A batch can be decompressed
// without the others.
const batchDocuments = 8192

// Table has a row for each node, with all that the node holds.
func (x *Index) Table() table.Table {
	rowOf := make(map[string]int, len(x.Documents.IDs))
	for row, id := range x.Documents.IDs {
		rowOf[id] = row
	}
	batches := func(yield func(table.Batch, error) bool) {
		var rows nodeRows
		for node := range x.details.Nodes {
			rows.add(node, x.Network.Holdings(node), rowOf)
			if len(rows.documentRows) < batchDocuments && node < x.details.Nodes-1 {
				continue
			}
			if !yield(rows.batch(x.Documents.Rows), nil) {
				return
			}
			rows = nodeRows{}
		}
	}
	return table.Table{Meta: x.meta, Schema: new(nodeRows).batch(x.Documents.Rows), Batches: batches}
}

// nodeRows gathers the columns of some nodes.
type nodeRows struct {
	nodes        []uint32
	stamps       [][]uint64
	documentRows []int
	fragments    [][]freecore.FragmentList
}

func (r *nodeRows) add(node int, held freecore.Holdings, rowOf map[string]int) {
	stamps := make([]uint64, len(held.Publications))
	for i, publication := range held.Publications {
		stamps[i] = uint64(publication.Stamp)
		r.documentRows = append(r.documentRows, rowOf[publication.ID])
	}
	r.nodes = append(r.nodes, uint32(node))
	r.stamps = append(r.stamps, stamps)
	r.fragments = append(r.fragments, held.Fragments)
}

func (r *nodeRows) batch(documents table.Batch) table.Batch {
	stamps, offsets := table.Flatten(r.stamps)
	return table.NewBatch(
		table.NewNumbers(table.Node, r.nodes),
		table.NewLists(stampsColumn, table.NewNumbers("", stamps), offsets),
		table.NewLists(documentsColumn, table.NewStructs("", documents.Take(r.documentRows).Columns()...), offsets),
		newFragmentsColumn(r.fragments),
	)
}

func newFragmentsColumn(byNode [][]freecore.FragmentList) table.Column {
	lists, offsets := table.Flatten(byNode)
	chunks, ranks, stamps := make([]uint64, len(lists)), make([]uint32, len(lists)), make([][]byte, len(lists))
	for i, list := range lists {
		chunks[i], ranks[i], stamps[i] = uint64(list.Chunk), uint32(list.Rank), list.Stamps
	}
	fields := table.NewStructs("", table.NewNumbers(chunkField, chunks), table.NewNumbers(rankField, ranks), table.NewBlobs(stampsField, stamps))
	return table.NewLists(fragmentsColumn, fields, offsets)
}
