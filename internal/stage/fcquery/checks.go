package fcquery

import (
	"gossipdex/internal/batch"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// The columns that results have when matches were checked by geometry. A table of pairs has one item of each list.
const (
	Inliers = "inliers"
	Points  = "points"
)

// checkColumns has a row for each match of some answers.
func (r Results) checkColumns(answers []Answer) []table.Column {
	if r.verified == 0 {
		return nil
	}
	checks, _ := table.Flatten(batch.Map(answers, func(a Answer) []*search.Check { return a.Checks }))
	isChecked := make([]bool, len(checks))
	inliers := make([]int32, len(checks))
	points := make([][]search.Pair, len(checks))
	for i, check := range checks {
		if check != nil {
			isChecked[i] = true
			inliers[i] = int32(check.Inliers)
			points[i] = check.Points
		}
	}
	columns := []table.Column{table.NewNumbers(Inliers, inliers).WithNulls(isChecked)}
	if !r.hasPoints {
		return columns
	}
	pairs, offsets := table.Flatten(points)
	field := func(name string, value func(search.Pair) float32) table.Column {
		return table.NewNumbers(name, batch.Map(pairs, value))
	}
	return append(columns, table.NewLists(Points, table.NewStructs("",
		field("query_x", func(p search.Pair) float32 { return p.From.X }),
		field("query_y", func(p search.Pair) float32 { return p.From.Y }),
		field("x", func(p search.Pair) float32 { return p.To.X }),
		field("y", func(p search.Pair) float32 { return p.To.Y }),
	), offsets))
}
