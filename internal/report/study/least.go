package study

import (
	"maps"
	"math"
	"slices"

	"gossipdex/internal/report/sweep"
)

// Least asks how large a setting must be for a figure to fall to each of some targets.
type Least struct {
	Setting string    `json:"setting"`
	Figure  string    `json:"figure"`
	Targets []float64 `json:"targets"`
}

// rows has a row for each run of the setting and each target that it brackets. There the setting holds
// the answer, and "target" the target. It interpolates on the figure's logarithm, unless that falls to 0.
func (l Least) rows(c sweep.Catalogue, all []sweep.Row) []sweep.Row {
	others := c.SettingNames(all, l.Setting)
	var answers []sweep.Row
	for _, run := range sweep.Group(having(having(all, l.Setting), l.Figure), others) {
		sortBy(run, l.Setting)
		for _, target := range l.Targets {
			i := slices.IndexFunc(run, func(row sweep.Row) bool { return number(row, l.Figure) <= target })
			if i < 1 {
				continue
			}
			least := number(run[i], l.Setting)
			above := number(run[i-1], l.Figure)
			below := number(run[i], l.Figure)
			if below > 0 {
				least -= (least - number(run[i-1], l.Setting)) * math.Log(target/below) / math.Log(above/below)
			}
			answer := c.Settings(run[i])
			maps.Copy(answer, sweep.Row{l.Setting: sweep.FormatNumber(least), "target": sweep.FormatNumber(target)})
			answers = append(answers, answer)
		}
	}
	return answers
}
