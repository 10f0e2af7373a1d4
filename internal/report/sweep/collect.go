// Package sweep joins the figures of many runs into one table, and compares them with what was expected.
package sweep

import (
	"slices"

	"gossipdex/internal/metrics"
	"gossipdex/pkg/table"
)

// IsFigures reports whether a table holds figures or a trace.
func IsFigures(t table.Table) bool {
	if t.Meta.Kind != "" {
		return t.Meta.Kind == table.KindFigures || t.Meta.Kind == table.KindTrace
	}
	// A column of lists marks search results and bags, which also have hops and vectors.
	hasLists := slices.ContainsFunc(t.Schema.Columns(), func(c table.Column) bool {
		_, _, err := c.Items()
		return err == nil && !c.IsUntyped()
	})
	return !hasLists && len(header(t).Figures()) > 0
}

// header is a row with a cell in each column of a table.
func header(t table.Table) Row {
	row := Row{}
	for _, name := range t.Schema.Names() {
		row[name] = name
	}
	return row
}

// labelled reads a table of figures or a trace, and puts the tags and the settings of its metadata on each row.
func labelled(t table.Table, tags map[string]any) (table.Table, error) {
	if !IsFigures(t) {
		return table.Table{}, t.WrongKind("figures or a trace", "it has no column such as map, mqe or hops")
	}
	all, err := t.ReadAll()
	if err != nil {
		return table.Table{}, err
	}
	for name := range tags {
		if all.Has(name) {
			return table.Table{}, t.Errorf("it has a column %s already, which the tag would replace", name)
		}
	}
	everyRow := make([]int, all.Rows())
	for _, c := range (metrics.Figures{}).With(tags).With(t.Meta.Settings()).Columns() {
		if !all.Has(c.Name()) {
			all = all.With(c.Take(everyRow))
		}
	}
	out := table.Of(table.Meta{Kind: table.KindFigures}, all)
	out.Name = t.Name
	return out, nil
}

// Collect joins figures and traces. Tags and settings come first, by name, and then the figures.
func Collect(tables []table.Table, tags map[string]any) (_ table.Table, err error) {
	parts := make([]table.Table, len(tables))
	for i, t := range tables {
		if parts[i], err = labelled(t, tags); err != nil {
			return table.Table{}, err
		}
	}
	joined, err := table.Join(parts)
	if err != nil {
		return table.Table{}, err
	}
	columns := header(joined)
	order := append(columns.Settings().Names(), columns.Figures()...)
	return joined.Map(func(b table.Batch) (table.Batch, error) { return table.NewBatch(b.Select(order...)...), nil })
}

// LabelledRows reads a table of figures or a trace, each row with its settings.
func LabelledRows(t table.Table) ([]Row, error) {
	t, err := labelled(t, nil)
	if err != nil {
		return nil, err
	}
	return Rows(t)
}
