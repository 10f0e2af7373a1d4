package evaluate

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

var (
	describeFigures sweep.Catalogue

	// The sizes of the data, which other evaluations print too.
	rowsFigure      = describeFigures.Add(sweep.Figure{Name: "rows", Better: sweep.Equal})
	vectorsFigure   = describeFigures.Add(sweep.Figure{Name: "vectors", Better: sweep.Equal})
	queriesFigure   = describeFigures.Add(sweep.Figure{Name: "queries", Better: sweep.Equal})
	documentsFigure = describeFigures.Add(sweep.Figure{Name: "documents", Better: sweep.Equal})

	emptyBagsFigure  = describeFigures.Add(sweep.Figure{Name: "empty_bags", Better: sweep.Lower})
	usedNodesFigure  = describeFigures.Add(sweep.Figure{Name: "nodes_with_rows"})
	fewestRowsFigure = describeFigures.Add(sweep.Figure{Name: "rows_per_node_min"})
	mostRowsFigure   = describeFigures.Add(sweep.Figure{Name: "rows_per_node_max"})
)

// Describe reads a whole table, which also checks it, and says what it holds.
func Describe(t table.Table, find VectorFinder) (*Result, error) {
	var layout *ingest.VectorLayout
	var err error
	switch {
	case t.Meta.Kind == model.KindEncoder || t.Meta.Kind == model.KindProjection:
		return describeModel(t)
	case model.IsCodebook(t):
		layout, err = ingest.FindVectors(t, ingest.Options{VectorColumn: table.Vector})
	default:
		layout, err = find(t)
	}
	if err != nil && !errors.Is(err, table.ErrWrongKind) {
		return nil, err
	}
	return describeRows(t, layout)
}

// describeRows takes a nil layout for a table without vectors.
func describeRows(t table.Table, layout *ingest.VectorLayout) (*Result, error) {
	d := description{layout: layout, rowsByNode: map[uint32]int{}}
	for b, err := range t.Batches {
		if err != nil {
			return nil, err
		}
		if err := d.add(b); err != nil {
			return nil, err
		}
	}
	var columns []string
	for _, c := range t.Schema.Columns() {
		columns = append(columns, c.Name()+" "+c.Type())
	}
	r := newResult(t.Meta, sweep.Column("kind", d.kind(t)), rowsFigure.Of(d.rows), sweep.Column("columns", strings.Join(columns, ", ")))
	if layout != nil {
		r.add(vectorsFigure.Of(d.vectors), sweep.Column("dim", layout.Dim()))
		if layout.IsBags {
			r.add(emptyBagsFigure.Of(d.emptyBags))
		}
	}
	if len(d.rowsByNode) > 0 {
		sizes := slices.Collect(maps.Values(d.rowsByNode))
		r.add(usedNodesFigure.Of(len(sizes)), fewestRowsFigure.Of(slices.Min(sizes)), mostRowsFigure.Of(slices.Max(sizes)))
	}
	r.addStated(t)
	return r, nil
}

// DescribeBriefly says what a table states of itself, without reading its rows.
func DescribeBriefly(t table.Table) *Result {
	r := newResult(t.Meta, sweep.Column("kind", cmp.Or(t.Meta.Kind, "table")))
	r.addStated(t)
	return r
}

func (r *Result) addStated(t table.Table) {
	for _, stated := range [][2]string{{"id_column", t.Meta.IDColumn}, {"similarity", t.Meta.Similarity}, {"fingerprint", t.Meta.Space.Fingerprint}} {
		if stated[1] != "" {
			r.add(sweep.Column(stated[0], stated[1]))
		}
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
