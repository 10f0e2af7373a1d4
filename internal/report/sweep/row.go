package sweep

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gossipdex/pkg/table"
)

// Row is one evaluation, or one iteration of a trace: the text of each cell that is not empty.
type Row map[string]string

// Rows reads a whole table.
func Rows(t table.Table) ([]Row, error) {
	all, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	rows := make([]Row, all.Rows())
	for i := range rows {
		rows[i] = Row{}
	}
	for _, c := range all.Columns() {
		cells, err := c.Strings()
		if err != nil {
			return nil, err
		}
		for i, cell := range cells {
			if cell != "" {
				rows[i][c.Name()] = Canonical(cell)
			}
		}
	}
	return rows, nil
}

// Canonical spells a number in one way, so that 30 from one file equals 30.0 from another.
func Canonical(cell string) string {
	if x, err := strconv.ParseFloat(cell, 64); err == nil && strings.ContainsAny(cell, ".eE") {
		return Spell(x)
	}
	return cell
}

// Spell writes a number in full.
func Spell(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// Number returns a cell that holds a finite number.
func (r Row) Number(name string) (x float64, ok bool) {
	x, err := strconv.ParseFloat(r[name], 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// isFigure tells outcomes from settings. A search's messages were counted, but a training's are the paper's M.
func (r Row) isFigure(name string) bool {
	_, known := figureNamed[name]
	return known && (name != "messages" || r["hops"] != "")
}

// Figures lists the names of the row's outcomes, the main ones first.
func (r Row) Figures() []string {
	var names []string
	for _, f := range catalogue {
		if r[f.name] != "" && r.isFigure(f.name) {
			names = append(names, f.name)
		}
	}
	return names
}

// Settings is the row without its figures.
func (r Row) Settings() Row {
	settings := maps.Clone(r)
	maps.DeleteFunc(settings, func(name, _ string) bool { return r.isFigure(name) })
	return settings
}

// Has reports whether the row has all the cells of part.
func (r Row) Has(part Row) bool {
	for name, cell := range part {
		if r[name] != cell {
			return false
		}
	}
	return true
}

// Key is equal for rows that agree in the named cells.
func (r Row) Key(names []string) string {
	var key []byte
	for _, name := range names {
		key = strconv.AppendQuote(key, r[name])
	}
	return string(key)
}

// Label shows those of the named cells that the row has, as NAME=VALUE.
func (r Row) Label(names []string) string {
	var pairs []string
	for _, name := range names {
		if r[name] != "" {
			pairs = append(pairs, name+"="+r[name])
		}
	}
	return strings.Join(pairs, " ")
}

// Names lists the row's cells in order of name.
func (r Row) Names() []string { return slices.Sorted(maps.Keys(r)) }

// SettingNames lists the settings of any of the rows, in order of name.
func SettingNames(rows []Row) []string {
	all := Row{}
	for _, row := range rows {
		maps.Copy(all, row.Settings())
	}
	return all.Names()
}

// Varying lists the settings that have several values among the rows.
func Varying(rows []Row) []string {
	return slices.DeleteFunc(SettingNames(rows), func(name string) bool { return len(Values(rows, name)) < 2 })
}

// Values lists what the rows hold under a name, each value once, in order of appearance.
func Values(rows []Row, name string) []string {
	var values []string
	for _, group := range Group(rows, []string{name}) {
		if value := group[0][name]; value != "" {
			values = append(values, value)
		}
	}
	return values
}

// Group gathers the rows that agree in the named cells, in order of appearance.
func Group(rows []Row, names []string) [][]Row {
	var groups [][]Row
	places := map[string]int{}
	for _, row := range rows {
		key := row.Key(names)
		place, known := places[key]
		if !known {
			place, places[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], row)
	}
	return groups
}
