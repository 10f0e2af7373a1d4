package ingest

import (
	"iter"
	"maps"
	"slices"

	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Nodes returns each row's node. A file without a node column is one node's, numbered by its
// place among the command's files.
func Nodes(b table.Batch) ([]uint32, error) {
	if !b.Has(table.Node) {
		return slices.Repeat([]uint32{uint32(b.Input())}, b.Rows()), nil
	}
	column := b.Column(table.Node)
	nodes, err := table.Numbers[uint32](column)
	if row := slices.IndexFunc(nodes, func(node uint32) bool { return node >= table.MaxNodes }); row >= 0 {
		return nil, column.Errorf(row, "is %d, past the limit of %d nodes", nodes[row], table.MaxNodes)
	}
	return nodes, err
}

// Share is some of the vectors of one node.
type Share struct {
	Node    uint32
	Vectors vec.Blocks
}

// Shares yields the vectors of each batch of t, node by node. Whole numbers from 0 to 255 come as
// bytes. A node whose rows hold no vectors gets an empty share.
func (l *VectorLayout) Shares(t table.Table) iter.Seq2[Share, error] {
	return func(yield func(Share, error) bool) {
		for b, err := range t.Batches {
			var v Vectors
			var shares []Share
			if err == nil {
				v, err = l.Read(b)
			}
			if err == nil {
				shares, err = v.Shares(b)
			}
			if err != nil {
				yield(Share{}, err)
				return
			}
			for _, share := range shares {
				if !yield(share, nil) {
					return
				}
			}
		}
	}
}

// Shares deals the vectors of a batch to their nodes, in order. They stay in the batch's memory where
// a node's rows come in long runs, and are copied otherwise.
func (v Vectors) Shares(b table.Batch) (shares []Share, err error) {
	const longRun = 64
	nodes, err := Nodes(b)
	if err != nil {
		return nil, err
	}
	v.Matrix = v.Narrowed()
	byNode := map[uint32]vec.Blocks{}
	runs := 0
	for start, end := 0, 1; start < len(nodes); start, end = end, end+1 {
		runs++
		for end < len(nodes) && nodes[end] == nodes[start] {
			end++
		}
		blocks := byNode[nodes[start]]
		if run := v.Slice(v.Offsets[start], v.Offsets[end]); run.Rows() > 0 {
			blocks = append(blocks, run)
		}
		byNode[nodes[start]] = blocks
	}
	for _, node := range slices.Sorted(maps.Keys(byNode)) {
		blocks := byNode[node]
		if v.Rows() < longRun*runs && len(blocks) > 0 {
			blocks = vec.Blocks{blocks.Joined()}
		}
		shares = append(shares, Share{node, blocks})
	}
	return shares, nil
}
