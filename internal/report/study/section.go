package study

import (
	"fmt"
	"slices"

	"gossipdex/internal/report/chart"
	"gossipdex/internal/report/profile"
	"gossipdex/internal/report/sweep"
)

// Section is a part of a report.
type Section struct {
	Title, Note string
	Charts      []chart.Chart
	// Method says what the marks and numbers stand for.
	Method string
	Tables []Table
	// Folded says that the tables only repeat the charts.
	Folded bool
	// Published holds the paper's figures when they cannot be set beside ours.
	Published []Table
	HeatMaps  []profile.HeatMap
}

// arrangement is a plan with its rows, and with all the settings that part them.
type arrangement struct {
	Plan
	names names
	rows  []sweep.Row
}

// mostCharts keeps a page that a browser can open. The tables are complete in any case.
const mostCharts = 60

func arrange(p Plan, n names, rows []sweep.Row) arrangement {
	rows = sweep.Filter(rows, func(row sweep.Row) bool {
		return slices.ContainsFunc(p.Y, func(y string) bool { return hasNumber(row, y) })
	})
	known := slices.Concat(p.Panels, p.Lines, []string{p.X})
	p.Lines = slices.Concat(p.Lines, groupingSettings(n.figures, rows, known, p.Y...)[len(known):])
	for p.X != "" && len(p.Lines) > 1 && len(sweep.Group(rows, p.Lines)) > chart.Colours {
		p.Panels = append(slices.Clip(p.Panels), p.Lines[0])
		p.Lines = p.Lines[1:]
	}
	return arrangement{p, n, rows}
}

func (a arrangement) section() Section {
	s := Section{Title: a.Title, Note: a.Note}
	if len(a.rows) == 0 {
		s.Method = "This run has no figures for it."
		return s
	}
	s.Tables = a.tables()
	s.Method = a.method()
	if a.X == "" {
		return s
	}
	// Rows that lack a setting get no panel of their own, but stand in all its panels.
	for _, y := range a.Y {
		for _, panel := range fullest(sortedGroups(a.rows, a.Panels), a.Panels) {
			if series := a.series(panel, y); len(series) > 0 && len(s.Charts) < mostCharts {
				s.Charts = append(s.Charts, chart.Curves(a.names.label(panel, a.Panels), a.axis(a.X), a.axis(y), series))
			}
		}
	}
	if len(s.Charts) == mostCharts {
		s.Method += fmt.Sprintf(" At most %d charts are drawn.", mostCharts)
	}
	s.Folded = !a.Table
	return s
}

func (a arrangement) axis(name string) chart.Axis {
	axis := chart.Axis{Label: a.names.column(a.rows[0], name), Log: slices.Contains(a.Log, name)}
	if name == a.X && !isNumeric(a.rows, name) {
		axis.Names = sweep.Values(a.rows, name)
		axis.Log = false
	}
	return axis
}

func (a arrangement) series(panel sweep.Row, y string) []chart.Series {
	var all []chart.Series
	cases := a.axis(a.X).Names
	for style, line := range sortedGroups(a.rows, a.Lines) {
		line = sweep.Filter(having(line, y), func(row sweep.Row) bool { return covers(panel, row, a.Panels) })
		// Rows that lack x, or a panel's setting, are never averaged with those that have it.
		for _, part := range sweep.Group(line, a.Panels) {
			for _, level := range []bool{false, true} {
				rows := sweep.Filter(part, func(row sweep.Row) bool { return (row[a.X] == "") == level })
				if len(rows) > 0 {
					s := chart.Series{Label: a.names.label(rows[0], a.Lines), Style: style, Level: level}
					s.Points = points(a.names.figures, rows, a.X, y, cases)
					all = append(all, s)
				}
			}
		}
	}
	return all
}

func (a arrangement) method() string {
	most := 0
	for _, y := range a.Y {
		for _, group := range sweep.Group(having(a.rows, y), slices.Concat(a.Panels, a.Lines, []string{a.X})) {
			most = max(most, len(group))
		}
	}
	method := "One run each."
	if most > 1 {
		method = fmt.Sprintf("Means of %d seeds; ± is their standard deviation.", most)
		if a.X != "" {
			method += " Bars and bands show their range."
		}
	}
	if slices.ContainsFunc(a.Y, func(y string) bool { return slices.Contains(a.Log, y) && slices.Contains(numbers(a.rows, y), 0) }) {
		method += " A logarithmic axis leaves out a mean of 0."
	}
	return method
}
