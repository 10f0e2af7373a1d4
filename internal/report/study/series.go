package study

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"gossipdex/internal/report/chart"
	"gossipdex/internal/report/sweep"
)

const (
	// iteration is the column that makes a row part of a trace.
	iteration = "iteration"
	// experiment is the tag that parts one table into several sweeps.
	experiment = "experiment"
	// kindOfRow is a cell that tells traces and each subcommand's figures apart. No table can hold its name.
	kindOfRow = "\x00kind"
)

func isSeed(name string) bool { return name == "seed" || strings.HasSuffix(name, "_seed") }

// groupingSettings extends known to as many settings as it takes for rows that agree in them to differ
// only in their seeds, or in the outcomes. So nothing is averaged but seeds.
func groupingSettings(c sweep.Catalogue, rows []sweep.Row, known []string, outcomes ...string) []string {
	preferred := []string{"source", "file", experiment, "protocol", "scheme", "encoder", "nodes", "k"}
	for _, name := range append(preferred, c.SettingNames(rows)...) {
		if isSeed(name) || name == kindOfRow || slices.Contains(known, name) || slices.Contains(outcomes, name) {
			continue
		}
		with := append(slices.Clip(known), name)
		if len(sweep.Group(rows, with)) > len(sweep.Group(rows, known)) {
			known = with
		}
	}
	return known
}

func number(row sweep.Row, name string) float64 {
	x, _ := row.Number(name)
	return x
}

func hasNumber(row sweep.Row, name string) bool {
	_, ok := row.Number(name)
	return ok
}

// having keeps the rows with a number in a column.
func having(rows []sweep.Row, name string) []sweep.Row {
	return sweep.Filter(rows, func(row sweep.Row) bool { return hasNumber(row, name) })
}

func numbers(rows []sweep.Row, name string) []float64 {
	var values []float64
	for _, row := range having(rows, name) {
		values = append(values, number(row, name))
	}
	return values
}

func isNumeric(rows []sweep.Row, name string) bool {
	return len(sweep.Values(having(rows, name), name)) == len(sweep.Values(rows, name))
}

// sortedGroups is sweep.Group in the order of the named cells: numbers rise, and words come as they first appear.
func sortedGroups(rows []sweep.Row, names []string) [][]sweep.Row {
	groups := sweep.Group(rows, names)
	for _, name := range slices.Backward(names) {
		values := sweep.Values(rows, name)
		numeric := isNumeric(rows, name)
		slices.SortStableFunc(groups, func(a, b []sweep.Row) int {
			if numeric {
				return cmp.Compare(number(a[0], name), number(b[0], name))
			}
			return slices.Index(values, a[0][name]) - slices.Index(values, b[0][name])
		})
	}
	return groups
}

func sortBy(rows []sweep.Row, name string) {
	slices.SortStableFunc(rows, func(a, b sweep.Row) int { return cmp.Compare(number(a, name), number(b, name)) })
}

// runs splits rows of traces into the runs that they came from, each in order.
func runs(c sweep.Catalogue, rows []sweep.Row) [][]sweep.Row {
	all := sweep.Group(rows, c.SettingNames(rows, iteration))
	for _, run := range all {
		sortBy(run, iteration)
	}
	return all
}

// forwardFill gives every run a row at each iteration of any, from its latest one. Otherwise a mean would jump
// when one seed ends.
func forwardFill(c sweep.Catalogue, rows []sweep.Row) []sweep.Row {
	iterations := slices.Compact(slices.Sorted(slices.Values(numbers(rows, iteration))))
	var filled []sweep.Row
	for _, run := range runs(c, rows) {
		next := 0
		for _, at := range iterations {
			for next < len(run) && number(run[next], iteration) <= at {
				next++
			}
			if next > 0 {
				row := maps.Clone(run[next-1])
				row[iteration] = sweep.FormatNumber(at)
				filled = append(filled, row)
			}
		}
	}
	return filled
}

// points sums up one line's rows at each x.
func points(c sweep.Catalogue, rows []sweep.Row, x, y string, cases []string) []chart.Point {
	var all []chart.Point
	if x == iteration && rows[0][x] != "" {
		rows = forwardFill(c, rows)
	}
	for _, group := range sortedGroups(rows, []string{x}) {
		values := numbers(group, y)
		p := chart.Point{X: number(group[0], x), Mean: stat.Mean(values, nil), Min: slices.Min(values), Max: slices.Max(values)}
		if cases != nil {
			p.X = float64(slices.Index(cases, group[0][x]))
		}
		all = append(all, p)
	}
	return all
}

// covers reports whether a row has all that another has in the named cells.
func covers(row, other sweep.Row, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return other[name] != "" && other[name] != row[name] })
}

// fullest returns a row of each group, except where another group has all its named cells and more.
func fullest(groups [][]sweep.Row, names []string) []sweep.Row {
	var rows []sweep.Row
	for _, group := range groups {
		row := group[0]
		isFuller := func(other []sweep.Row) bool { return covers(other[0], row, names) && !covers(row, other[0], names) }
		if !slices.ContainsFunc(groups, isFuller) {
			rows = append(rows, row)
		}
	}
	return rows
}
