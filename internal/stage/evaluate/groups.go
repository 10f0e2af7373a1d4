package evaluate

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/files"
	"gossipdex/internal/report"
	"gossipdex/internal/stage/duplicates"
	"gossipdex/pkg/table"
)

func holdsGroups(t table.Table) bool {
	return t.Schema.Has(duplicates.Group) && t.Schema.Has(duplicates.Keep)
}

// groups reads a table of duplicates, and gives its groups in the order of their numbers.
func (r *matchReader) groups(t table.Table) ([]report.Group, error) {
	pairs, rows, err := r.pairsByRow(t)
	if err != nil {
		return nil, err
	}
	numbers, numbersErr := localNumbers[int64](t, rows.Column(duplicates.Group))
	keeps, keepsErr := texts(rows.Column(duplicates.Keep))
	paths, pathsErr := textsIfAny(rows, duplicates.KeepFolder)
	if err := cmp.Or(numbersErr, keepsErr, pathsErr); err != nil {
		return nil, err
	}
	byNumber := map[int64]report.Group{}
	for row, number := range numbers {
		group, known := byNumber[number]
		if known && (group.Keep != keeps[row] || group.KeepPath != paths[row]) {
			return nil, rows.Errorf(row, "group %d keeps %q here, but %q in an earlier row",
				number, filepath.Join(paths[row], keeps[row]), filepath.Join(group.KeepPath, group.Keep))
		}
		if len(pairs[row]) > 0 {
			byNumber[number] = report.Group{Number: number, Keep: keeps[row], KeepPath: paths[row], Pairs: append(group.Pairs, pairs[row]...)}
		}
	}
	return slices.SortedFunc(maps.Values(byNumber), func(a, b report.Group) int { return cmp.Compare(a.Number, b.Number) }), nil
}

// pairsByRow gives the pairs in each row of a table of pairs or of results, and the rows.
func (r *matchReader) pairsByRow(t table.Table) ([][]report.Pair, table.Batch, error) {
	if holdsPairs(t) {
		pairs, rows, err := r.pairs(t)
		return slices.Collect(slices.Chunk(pairs, 1)), rows, err
	}
	rankings, rows, err := r.results(t)
	return batch.Map(rankings, func(ranking report.Ranking) []report.Pair {
		return batch.Map(ranking.Matches, func(m report.Match) report.Pair { return report.Pair{Query: ranking.Query, Match: m} })
	}), rows, err
}

// LocateKept tells each group which of two folders holds its copy to keep, where its path leads to one of them.
func LocateKept(groups []report.Group, first, second []string) {
	for i, group := range groups {
		holdsKept := func(folder string) bool { return files.AreSame(folder, group.KeepPath) }
		switch {
		case slices.ContainsFunc(first, holdsKept):
			groups[i].KeepFolder = report.FirstFolder
		case slices.ContainsFunc(second, holdsKept):
			groups[i].KeepFolder = report.SecondFolder
		}
	}
}
