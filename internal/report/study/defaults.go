package study

import (
	"slices"
	"strings"

	"gossipdex/internal/report/sweep"
)

// defaultPlans gives each kind of row, in each experiment, charts of its main figures, and a table of all.
func defaultPlans(c sweep.Catalogue, rows []sweep.Row) []Plan {
	const mostCharted = 3
	var plans []Plan
	for _, kind := range sweep.Group(rows, []string{kindOfRow, experiment}) {
		var figures, charted []string
		for _, row := range kind {
			for _, name := range c.Figures(row) {
				if slices.Contains(figures, name) {
					continue
				}
				figures = append(figures, name)
				better := c.Find(row, name).Better
				isJudged := better == sweep.Higher || better == sweep.Lower
				if isJudged && len(charted) < mostCharted && !slices.Equal(sweep.Values(kind, name), []string{"0"}) {
					charted = append(charted, name)
				}
			}
		}
		where := []sweep.Row{{kindOfRow: kind[0][kindOfRow], experiment: kind[0][experiment]}}
		about := ""
		if kind[0][experiment] != "" {
			about = kind[0][experiment] + ": "
		}
		if x := defaultX(c, kind); x != "" && len(charted) > 0 {
			title := about + strings.Join(charted, ", ") + " by " + x
			plans = append(plans, Plan{Title: title, Where: where, X: x, Y: charted, Log: logScaled(kind, append(charted, x))})
		}
		if kind[0][iteration] == "" {
			plans = append(plans, Plan{Title: about + figures[0] + " and the other figures", Where: where, Y: figures})
		}
	}
	return plans
}

// defaultX is the setting with most values, and a number if any number varies.
func defaultX(c sweep.Catalogue, rows []sweep.Row) string {
	if rows[0][iteration] != "" {
		return iteration
	}
	best, most := "", 0
	for _, name := range groupingSettings(c, rows, nil) {
		n := len(sweep.Values(rows, name))
		if n > 1 && isNumeric(rows, name) {
			n += len(rows)
		}
		if n > most {
			best, most = name, n
		}
	}
	return best
}

// logScaled keeps the columns whose positive values span so much that a logarithmic axis shows them better.
func logScaled(rows []sweep.Row, names []string) []string {
	const span = 15
	return sweep.Filter(names, func(name string) bool {
		positive := sweep.Filter(numbers(rows, name), func(v float64) bool { return v > 0 })
		return name != iteration && len(positive) > 0 && slices.Max(positive) >= span*slices.Min(positive)
	})
}
