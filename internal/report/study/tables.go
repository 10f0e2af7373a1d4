package study

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gossipdex/internal/report/sweep"
)

// Table is text in rows, whose first Keys columns name the row.
type Table struct {
	Caption string
	Header  []string
	Keys    int
	Rows    [][]string
}

func (a arrangement) tables() []Table {
	switch a.X {
	case "":
		return []Table{a.byFigure("", a.rows)}
	case iteration:
		var last []sweep.Row
		for _, run := range runs(a.names.figures, a.rows) {
			last = append(last, run[len(run)-1])
		}
		return []Table{a.byFigure("At the last iteration", last)}
	}
	var tables []Table
	for _, y := range a.Y {
		tables = append(tables, a.byX(y))
	}
	return tables
}

func (a arrangement) byFigure(caption string, rows []sweep.Row) Table {
	var header []string
	for _, y := range a.Y {
		header = append(header, a.names.column(rows[0], y))
	}
	return a.table(caption, rows, header, func(group []sweep.Row, column int) []float64 { return numbers(group, a.Y[column]) })
}

func (a arrangement) byX(y string) Table {
	rows := having(a.rows, y)
	var xs, header []string
	for _, group := range sortedGroups(rows, []string{a.X}) {
		xs = append(xs, group[0][a.X])
		header = append(header, cmp.Or(group[0][a.X], "any"))
	}
	caption := a.names.column(a.rows[0], y) + ", by " + a.names.column(a.rows[0], a.X)
	return a.table(caption, rows, header, func(group []sweep.Row, column int) []float64 {
		return numbers(sweep.Filter(group, func(row sweep.Row) bool { return row[a.X] == xs[column] }), y)
	})
}

// table has a row for each line of each panel, and sums up the values of each cell.
func (a arrangement) table(caption string, rows []sweep.Row, header []string, values func(group []sweep.Row, column int) []float64) Table {
	keys := usedColumns(rows, slices.Concat(a.Panels, a.Lines))
	t := Table{Caption: caption, Keys: len(keys)}
	for _, key := range keys {
		t.Header = append(t.Header, a.names.column(rows[0], key))
	}
	t.Header = append(t.Header, header...)
	for _, group := range sortedGroups(rows, keys) {
		var cells []string
		for _, key := range keys {
			cells = append(cells, cmp.Or(a.names.renamed[key+"="+group[0][key]], group[0][key]))
		}
		for column := range header {
			cells = append(cells, summary(values(group, column)))
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

// usedColumns keeps the names under which any of the rows has a cell.
func usedColumns(rows []sweep.Row, names []string) []string {
	return sweep.Filter(names, func(name string) bool { return sweep.Values(rows, name) != nil })
}

// dataTable shows the descriptions of the data, or else what little the figures say of it.
func dataTable(described, rows []sweep.Row) Table {
	if len(described) > 0 {
		rows = described
	}
	columns := usedColumns(rows, []string{"dataset", "data", "descriptions", "descriptor", "kind", "rows", "vectors", "dim", "documents", "queries"})
	t := Table{Header: columns, Keys: len(columns)}
	for _, row := range fullest(sweep.Group(rows, columns), columns) {
		var cells []string
		for _, name := range columns {
			if x, isNumber := row.Number(name); isNumber && name != "dataset" {
				cells = append(cells, sweep.Rounded(x, 4))
			} else {
				cells = append(cells, row[name])
			}
		}
		if len(cells) > 0 {
			t.Rows = append(t.Rows, cells)
		}
	}
	return t
}

func summary(values []float64) string {
	switch {
	case len(values) == 0:
		return ""
	case slices.Min(values) == slices.Max(values):
		return sweep.Rounded(values[0], 4)
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return sweep.Rounded(mean, 4) + " ± " + sweep.Rounded(deviation, 2)
}
