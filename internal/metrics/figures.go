// Package metrics computes the figures by which codebooks, signatures and searches are judged.
package metrics

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"gossipdex/pkg/table"
)

// Figure is a named int, float64, bool or string.
type Figure struct {
	Name  string
	Value any
}

// Figures is the outcome of one evaluation, in the order in which to show it.
type Figures []Figure

// With returns f followed by those of the settings whose names it does not use, in order of name.
func (f Figures) With(settings map[string]any) Figures {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if !slices.ContainsFunc(f, func(known Figure) bool { return known.Name == name }) {
			f = append(slices.Clip(f), Figure{name, settings[name]})
		}
	}
	return f
}

// Table is the figures as one row.
func (f Figures) Table() table.Table {
	return table.Of(table.Meta{Kind: table.KindFigures}, table.NewBatch(f.Columns()...))
}

// Columns holds each figure as a column of one row.
func (f Figures) Columns() []table.Column {
	columns := make([]table.Column, len(f))
	for i, figure := range f {
		columns[i] = column(figure.Name, figure.Value)
	}
	return columns
}

func column(name string, value any) table.Column {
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
			return column(name, fraction)
		}
	}
	return table.NewStrings(name, []string{fmt.Sprint(value)})
}
