package fcindex

import (
	"cmp"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// AcceptEither refuses a table that is no index of any kind.
func AcceptEither(t table.Table) error {
	if t.Meta.Kind.IsIndex() {
		return nil
	}
	return Accept(t)
}

// Invert makes the inverted file of sparse signatures, less those that are marked as deleted. If nodes is not 0, it
// deals the rows that have no node in turn to so many. It tells progress how many are read.
func Invert(t table.Table, nodes int, progress func(done int)) (table.Table, error) {
	d := dealer{nodes: nodes}
	t, err := t.Map(func(b table.Batch) (table.Batch, error) {
		b, err := dropDeleted(b)
		if err != nil {
			return b, err
		}
		return d.deal(b)
	})
	if err != nil {
		return table.Table{}, err
	}
	return collection.Invert(t, progress)
}

func dropDeleted(b table.Batch) (table.Batch, error) {
	kept, _, err := ingest.SplitDeleted(b)
	if err != nil {
		return b, err
	}
	return keep(b, kept).Without(table.Deleted), nil
}

type dealer struct{ nodes, dealt int }

// deal gives every row of a batch a node, or none.
func (d *dealer) deal(b table.Batch) (table.Batch, error) {
	// A batch comes from one file, so its rows lack their nodes together.
	if b.Has(table.Node) && (d.nodes == 0 || b.Rows() == 0 || !b.Column(table.Node).IsNull(0)) {
		nodes, err := ingest.Nodes(b)
		if err != nil {
			return b, err
		}
		return b.With(table.NewNumbers(table.Node, nodes)), nil
	}
	if d.nodes == 0 {
		return b, nil
	}
	nodes := make([]uint32, b.Rows())
	for row := range nodes {
		nodes[row] = uint32(d.dealt % d.nodes)
		d.dealt++
	}
	return b.With(table.NewNumbers(table.Node, nodes)), nil
}

// nodesOf counts the nodes of an inverted file, up to the last in use.
func nodesOf(c *collection.Collection) (int, error) {
	if !c.Rows.Has(table.Node) || c.Rows.Rows() == 0 {
		return 0, nil
	}
	nodes, err := ingest.Nodes(c.Rows)
	return 1 + int(slices.Max(append(nodes, 0))), err
}

// UpdateInverted makes changes to an inverted file. The outcome is whole once the new one has been read.
func UpdateInverted(old *collection.Collection, changes Changes) (table.Table, *Outcome, error) {
	revised, outcome, err := UpdateTable(old.Take(batch.Range(len(old.IDs))), changes)
	nodes, nodesErr := nodesOf(old)
	if err := cmp.Or(err, nodesErr); err != nil {
		return table.Table{}, nil, err
	}
	revised, err = Invert(revised, nodes, func(int) {})
	return revised, outcome, err
}

// OpenTags indexes the keywords of an inverted file, for a search by those alone.
func OpenTags(c *collection.Collection) (*Index, error) {
	documents := table.Of(table.Meta{IDColumn: c.Table.Meta.IDColumn, TextColumns: c.Table.Meta.TextColumns}, c.Rows)
	documents.Name = c.Table.Name
	nodes, err := nodesOf(c)
	if err != nil {
		return nil, err
	}
	settings := DefaultSettings
	settings.Nodes = cmp.Or(nodes, settings.Nodes)
	draft, err := Build(documents, settings, func(int) {})
	if err != nil {
		return nil, err
	}
	t, err := draft.Table()
	if err != nil {
		return nil, err
	}
	t.Name = c.Table.Name
	file, err := t.ReadSeekable()
	if err != nil {
		return nil, err
	}
	return Open(file)
}
