package metrics

import (
	"maps"
	"slices"
	"strings"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

// Describe reads a whole table, which also checks it, and says what it holds. The layout is nil
// for a table without vectors.
func Describe(t table.Table, layout *ingest.VectorLayout) (Figures, error) {
	d := description{layout: layout, rowsByNode: map[uint32]int{}}
	for b, err := range t.Batches {
		if err == nil {
			err = d.add(b)
		}
		if err != nil {
			return nil, err
		}
	}
	var columns []string
	for _, c := range t.Schema.Columns() {
		columns = append(columns, c.Name()+" "+c.Type())
	}
	figures := Figures{{"kind", string(d.kind(t))}, {"rows", d.rows}, {"columns", strings.Join(columns, ", ")}}
	if layout != nil {
		figures = append(figures, Figure{"vectors", d.vectors}, Figure{"dim", layout.Dim()})
		if layout.IsBags {
			figures = append(figures, Figure{"empty_bags", d.emptyBags})
		}
	}
	if len(d.rowsByNode) > 0 {
		sizes := slices.Sorted(maps.Values(d.rowsByNode))
		figures = append(figures, Figures{
			{"nodes_with_rows", len(sizes)}, {"rows_per_node_min", sizes[0]}, {"rows_per_node_max", sizes[len(sizes)-1]},
		}...)
	}
	stated := Figures{{"id_column", t.Meta.IDColumn}, {"similarity", t.Meta.Similarity}, {"fingerprint", t.Meta.Space.Fingerprint}}
	return append(figures, slices.DeleteFunc(stated, func(f Figure) bool { return f.Value == "" })...), nil
}

// DescribeModel is Describe for a PCA or an encoder model, with what its training cost.
func DescribeModel(t table.Table) (Figures, error) {
	all, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	t.Batches = table.Of(t.Meta, all).Batches // which can be read again
	figures, err := Describe(t, nil)
	if err != nil {
		return nil, err
	}
	if t.Meta.Kind == model.KindEncoder {
		m, err := model.Read(t)
		if err != nil {
			return nil, err
		}
		return slices.Concat(figures, Figures{{"dim", m.Words().Dim}}, ofTraining(m.Training)), nil
	}
	p, err := model.ReadProjection(t)
	if err != nil {
		return nil, err
	}
	return slices.Concat(figures, Figures{{"dim", p.Axes.Dim}, {"rank", p.Rank()}, {"variance_kept", p.Kept()}}, ofTraining(p.Training)), nil
}

func ofTraining(t model.Training) Figures {
	return Figures{
		{"iterations", t.Iterations}, {"messages_per_node", t.MessagesPerNode}, {"bytes_per_node", t.BytesPerNode},
		{"busiest_node_bytes", t.BusiestNodeBytes}, {"ticks", t.Ticks}, {"crashed", len(t.Crashed)}, {"left_out", t.LeftOut},
	}
}

type description struct {
	layout                   *ingest.VectorLayout
	rows, vectors, emptyBags int
	rowsByNode               map[uint32]int
}

func (d *description) add(b table.Batch) error {
	d.rows += b.Rows()
	if b.Has(table.Node) {
		nodes, err := ingest.Nodes(b)
		if err != nil {
			return err
		}
		for _, node := range nodes {
			d.rowsByNode[node]++
		}
	}
	if d.layout == nil {
		return nil
	}
	v, err := d.layout.Read(b)
	if err != nil {
		return err
	}
	d.vectors += v.Rows()
	for row := range b.Rows() {
		if v.Of(row).Rows() == 0 {
			d.emptyBags++
		}
	}
	return nil
}

// kind is what the table says that it is, or else how commands would take it.
func (d *description) kind(t table.Table) table.Kind {
	switch {
	case t.Meta.Kind != "":
		return t.Meta.Kind
	case t.Schema.Has(table.Keywords):
		return table.KindDocuments
	case d.layout == nil:
		return "table"
	case d.layout.IsBags:
		return table.KindBags
	default:
		return table.KindVectors
	}
}
