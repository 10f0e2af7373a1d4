package duplicates

import (
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

// The columns that follow those of a search's results.
const (
	Group = "group"
	// Keep is the id of the best file of the group.
	Keep = "keep"
	// KeepFolder, where there are two folders, is the one that holds that file.
	KeepFolder = "keep_folder"
)

// Results is the pairs of copies, in order of query and rank.
type Results struct {
	pairs   []pair
	groups  map[*file]*group
	folders []Folder
	options Options
}

// Pairs has a row for each pair.
func (r Results) Pairs() table.Table {
	return r.layOut(table.Meta{Kind: fcquery.KindPairs}, r.pairs,
		r.ids(),
		table.NewNumbers(fcquery.Rank, batch.Map(r.pairs, func(p pair) int64 { return p.rank })),
		r.scores())
}

// Table has a row for each query.
func (r Results) Table() table.Table {
	var firsts []pair
	var offsets []int
	for i, p := range r.pairs {
		if p.rank == 1 {
			firsts = append(firsts, p)
			offsets = append(offsets, i)
		}
	}
	offsets = append(offsets, len(r.pairs))
	return r.layOut(table.Meta{Kind: table.KindResults, IDColumn: fcquery.Query}, firsts,
		table.NewLists(fcquery.IDs, r.ids(), offsets),
		table.NewLists(fcquery.Scores, r.scores(), offsets))
}

func (r Results) ids() table.Column {
	return table.NewStrings(table.ID, batch.Map(r.pairs, func(p pair) string { return p.match.id }))
}

func (r Results) scores() table.Column {
	return table.NewNumbers(fcquery.Score, batch.Map(r.pairs, func(p pair) float64 { return p.score }))
}

// layOut puts the columns of what matched between those of each row's query and of its group.
func (r Results) layOut(meta table.Meta, rows []pair, matched ...table.Column) table.Table {
	groups := batch.Map(rows, func(p pair) *group { return r.groups[p.query] })
	columns := slices.Concat(
		[]table.Column{table.NewStrings(fcquery.Query, batch.Map(rows, func(p pair) string { return p.query.id }))},
		matched,
		[]table.Column{
			table.NewNumbers(Group, batch.Map(groups, func(g *group) int64 { return g.number })),
			table.NewStrings(Keep, batch.Map(groups, func(g *group) string { return g.keep.id })),
		})
	if len(r.folders) > 1 {
		columns = append(columns, table.NewStrings(KeepFolder, batch.Map(groups, func(g *group) string { return r.folders[g.keep.folder].Path })))
	}
	settings := map[string]any{fcquery.Top: r.options.Top, fcquery.MinScore: r.options.MinScore}
	return table.Of(meta.After(table.Stage{Command: "evaluate duplicates", Settings: settings}), table.NewBatch(columns...))
}
