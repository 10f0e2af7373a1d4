// Package sweep joins the figures of many runs into one table, and compares them with what was expected.
//
// A row holds figures, which were measured, and settings, which were chosen. CSV and JSON Lines do not
// say which is which, so a Catalogue names the figures, and any other column is a setting.
package sweep

import (
	"maps"
	"slices"

	"gossipdex/pkg/table"
)

// Direction says which change of a figure is no regression.
type Direction int

const (
	// Either figures describe a run without judging it.
	Either Direction = iota
	// Higher figures are the better for rising.
	Higher
	// Lower figures are the better for falling.
	Lower
	// Equal figures count the data, so a change means that the runs do not compare.
	Equal
)

// Figure declares something that an evaluation measures.
type Figure struct {
	Name   string
	Better Direction
	// Label, if set, names it in plots.
	Label string
	// Noise is the change that rounding alone can cause in a figure near zero.
	Noise float64
	// Beside, if set, is a column that a row must have for this one to be a figure there.
	Beside string
}

// Of is a measured value of the figure, as a column of one row.
func (f Figure) Of(value any) table.Column { return Column(f.Name, value) }

func (f Figure) appliesTo(r Row) bool { return f.Beside == "" || r[f.Beside] != "" }

// Catalogue is some figures, the main ones first.
type Catalogue []Figure

// Add appends a figure, and returns it.
func (c *Catalogue) Add(f Figure) Figure {
	*c = append(*c, f)
	return f
}

// Find returns the figure that a column holds in rows like r, or the zero Figure for a setting.
func (c Catalogue) Find(r Row, name string) Figure {
	for _, f := range c {
		if f.Name == name && f.appliesTo(r) {
			return f
		}
	}
	return Figure{}
}

// Figures lists the names of a row's figures, the main ones first.
func (c Catalogue) Figures(r Row) []string {
	var names []string
	for _, f := range c {
		if r[f.Name] != "" && f.appliesTo(r) {
			names = append(names, f.Name)
		}
	}
	return names
}

// Settings is a row without its figures.
func (c Catalogue) Settings(r Row) Row {
	settings := maps.Clone(r)
	for _, f := range c {
		if f.appliesTo(r) {
			delete(settings, f.Name)
		}
	}
	return settings
}

// SettingNames lists the settings of any of the rows, in order of name, except for some.
func (c Catalogue) SettingNames(rows []Row, except ...string) []string {
	all := Row{}
	for _, row := range rows {
		maps.Copy(all, c.Settings(row))
	}
	return slices.DeleteFunc(all.Names(), func(name string) bool { return slices.Contains(except, name) })
}

// varying lists the settings that have several values among the rows.
func (c Catalogue) varying(rows []Row) []string {
	return slices.DeleteFunc(c.SettingNames(rows), func(name string) bool { return len(Values(rows, name)) < 2 })
}
