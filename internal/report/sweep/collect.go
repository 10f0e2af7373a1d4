package sweep

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"gossipdex/pkg/table"
)

// Column is a column of one row, which holds a number, a truth value or else text.
func Column(name string, value any) table.Column {
	switch v := value.(type) {
	case int:
		return table.NewNumbers(name, []int64{int64(v)})
	case uint64:
		return table.NewNumbers(name, []int64{int64(v)})
	case float64:
		return table.NewNumbers(name, []float64{v})
	case bool:
		return table.NewBools(name, []bool{v})
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return table.NewNumbers(name, []int64{whole})
		}
		if fraction, err := v.Float64(); err == nil {
			return Column(name, fraction)
		}
	}
	return table.NewStrings(name, []string{fmt.Sprint(value)})
}

// WithSettings returns columns followed by each set of settings, in order of name. The first to use a name keeps it.
func WithSettings(columns []table.Column, sets ...map[string]any) []table.Column {
	columns = slices.Clone(columns)
	for _, settings := range sets {
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			if !slices.ContainsFunc(columns, func(c table.Column) bool { return c.Name() == name }) {
				columns = append(columns, Column(name, settings[name]))
			}
		}
	}
	return columns
}

// IsFigures reports whether a table holds figures or a trace.
func (c Catalogue) IsFigures(t table.Table) bool {
	if t.Meta.Kind != "" {
		return t.Meta.Kind == table.KindFigures || t.Meta.Kind == table.KindTrace
	}
	// A column of lists marks search results and bags, which also have hops and vectors.
	hasLists := slices.ContainsFunc(t.Schema.Columns(), func(column table.Column) bool {
		_, _, err := column.Items()
		return err == nil && !column.IsUntyped()
	})
	return !hasLists && len(c.Figures(header(t))) > 0
}

// header is a row with a cell in each column of a table.
func header(t table.Table) Row {
	row := Row{}
	for _, name := range t.Schema.Names() {
		row[name] = name
	}
	return row
}

// withSettings reads a table of figures or a trace, and puts the tags and the settings of its metadata on each row.
func (c Catalogue) withSettings(t table.Table, tags map[string]any) (table.Table, error) {
	if !c.IsFigures(t) {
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
	for _, setting := range WithSettings(nil, tags, t.Meta.Settings()) {
		if !all.Has(setting.Name()) {
			all = all.With(setting.Take(everyRow))
		}
	}
	out := table.Of(table.Meta{Kind: table.KindFigures}, all)
	out.Name = t.Name
	return out, nil
}

// Collect joins figures and traces. Tags and settings come first, by name, and then the figures.
func (c Catalogue) Collect(tables []table.Table, tags map[string]any) (_ table.Table, err error) {
	parts := make([]table.Table, len(tables))
	for i, t := range tables {
		parts[i], err = c.withSettings(t, tags)
		if err != nil {
			return table.Table{}, err
		}
	}
	joined, err := table.Join(parts)
	if err != nil {
		return table.Table{}, err
	}
	columns := header(joined)
	order := append(c.Settings(columns).Names(), c.Figures(columns)...)
	return joined.Map(func(b table.Batch) (table.Batch, error) { return table.NewBatch(b.Select(order...)...), nil })
}

// Best keeps the first row in which a figure is highest, or lowest if that is better.
func (c Catalogue) Best(t table.Table, name string) (table.Table, error) {
	all, err := t.ReadAll()
	if err != nil {
		return table.Table{}, err
	}
	rows, err := Rows(table.Of(t.Meta, all))
	if err != nil {
		return table.Table{}, err
	}
	signs := map[Direction]float64{Higher: 1, Lower: -1}
	best, most := -1, math.Inf(-1)
	for i, row := range rows {
		sign := signs[c.Find(row, name).Better]
		if value, ok := row.Number(name); ok && sign != 0 && sign*value > most {
			best, most = i, sign*value
		}
	}
	if best < 0 {
		return table.Table{}, t.Errorf("no row has a figure %q that can be better or worse, as mqe and map can", name)
	}
	return table.Of(t.Meta, all.Slice(best, best+1)), nil
}

// Read reads a table of figures or a trace, each row with its settings.
func (c Catalogue) Read(t table.Table) ([]Row, error) {
	t, err := c.withSettings(t, nil)
	if err != nil {
		return nil, err
	}
	return Rows(t)
}
