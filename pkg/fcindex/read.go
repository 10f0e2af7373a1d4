package fcindex

import (
	"cmp"
	"encoding/json"
	"slices"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/simnet"
	"gossipdex/pkg/table"
)

// Read gives each node of an index table back what it held, and checks that all of it agrees.
func Read(t table.Table) (*Index, error) {
	d, err := readDetails(t)
	if err != nil {
		return nil, err
	}
	nodes, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	if err := checkNodeOrder(nodes); err != nil {
		return nil, err
	}
	x := &Index{details: d, meta: t.Meta}
	holdings := make([]freecore.Holdings, nodes.Rows())
	t.Meta.IDColumn = d.IDColumn
	if x.Documents, err = readPublications(t, nodes, holdings); err != nil {
		return nil, err
	}
	if err := readFragments(nodes, holdings); err != nil {
		return nil, err
	}
	if x.Network, err = simnet.Restore(d.network(), holdings); err != nil {
		return nil, t.Errorf("damaged index: %w", err)
	}
	return x, nil
}

func readDetails(t table.Table) (details, error) {
	var d details
	if t.Meta.Kind != table.KindIndex {
		return d, t.WrongKind("an index", "fcindex did not write it as Arrow")
	}
	switch err := json.Unmarshal(t.Meta.Details, &d); {
	case err != nil:
		return d, t.Errorf("damaged index: its settings: %w", err)
	case d.Version != layoutVersion:
		return d, t.Errorf("its index version is %d, and this build reads %d: run fcindex again", d.Version, layoutVersion)
	case !slices.Contains(Schemes, d.Scheme):
		return d, t.Errorf("its scheme is %q, which this build does not know", d.Scheme)
	}
	return d, nil
}

func checkNodeOrder(nodes table.Batch) error {
	numbers, err := table.Numbers[uint32](nodes.Column(table.Node))
	for row, node := range numbers {
		if int(node) != row {
			return nodes.Errorf(row, "damaged index: node %d stands where node %d should", node, row)
		}
	}
	return err
}

// openStructs opens a column of lists of structs: row i is the fields from offsets[i] up to offsets[i+1].
func openStructs(c table.Column) (fields table.Batch, offsets []int, err error) {
	items, offsets, err := c.Items()
	if err != nil {
		return table.Batch{}, nil, err
	}
	fields, err = items.Fields()
	return fields, offsets, err
}

func readPublications(t table.Table, nodes table.Batch, into []freecore.Holdings) (Documents, error) {
	rows, offsets, err := openStructs(nodes.Column(documentsColumn))
	if err != nil {
		return Documents{}, err
	}
	documents, err := newDocuments(t, rows)
	if err != nil {
		return Documents{}, err
	}
	stamps, err := table.NumberLists[uint64](nodes.Column(stampsColumn))
	if err != nil {
		return Documents{}, err
	}
	for node, held := range stamps {
		if count := offsets[node+1] - offsets[node]; count != len(held) {
			return Documents{}, nodes.Errorf(node, "damaged index: %d stamps for %d documents", len(held), count)
		}
		for i, stamp := range held {
			row := offsets[node] + i
			publication := freecore.Publication{Stamp: freecore.Stamp(stamp), ID: documents.IDs[row], Keywords: documents.Keywords[row]}
			into[node].Publications = append(into[node].Publications, publication)
		}
	}
	return documents, nil
}

func readFragments(nodes table.Batch, into []freecore.Holdings) error {
	fields, offsets, err := openStructs(nodes.Column(fragmentsColumn))
	if err != nil {
		return err
	}
	chunks, chunksErr := table.Numbers[uint64](fields.Column(chunkField))
	ranks, ranksErr := table.Numbers[uint32](fields.Column(rankField))
	stamps, stampsErr := fields.Column(stampsField).Blobs()
	if err := cmp.Or(chunksErr, ranksErr, stampsErr); err != nil {
		return err
	}
	for node := range into {
		for i := offsets[node]; i < offsets[node+1]; i++ {
			list := freecore.FragmentList{Chunk: freecore.Chunk(chunks[i]), Rank: int(ranks[i]), Stamps: stamps[i]}
			into[node].Fragments = append(into[node].Fragments, list)
		}
	}
	return nil
}
