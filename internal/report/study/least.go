package study

import (
	"cmp"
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
func (l Least) rows(all []sweep.Row) []sweep.Row {
	others := slices.DeleteFunc(sweep.SettingNames(all), func(name string) bool { return name == l.Setting })
	var answers []sweep.Row
	for _, run := range sweep.Group(having(having(all, l.Setting), l.Figure), others) {
		slices.SortStableFunc(run, func(a, b sweep.Row) int { return cmp.Compare(number(a, l.Setting), number(b, l.Setting)) })
		for _, target := range l.Targets {
			i := slices.IndexFunc(run, func(row sweep.Row) bool { return number(row, l.Figure) <= target })
			if i < 1 {
				continue
			}
			least := number(run[i], l.Setting)
			if above, below := number(run[i-1], l.Figure), number(run[i], l.Figure); below > 0 {
				least -= (least - number(run[i-1], l.Setting)) * math.Log(target/below) / math.Log(above/below)
			}
			answer := run[i].Settings()
			maps.Copy(answer, sweep.Row{l.Setting: sweep.Spell(least), "target": sweep.Spell(target)})
			answers = append(answers, answer)
		}
	}
	return answers
}
