package evaluate

import (
	"cmp"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/report"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/internal/thumbnail"
	"gossipdex/pkg/table"
)

// HoldsMatches reports whether a table is one of results or of pairs.
func HoldsMatches(t table.Table) bool {
	return t.Schema.Has(fcquery.Query) && (t.Schema.Has(fcquery.IDs) || t.Schema.Has(table.ID))
}

func holdsPairs(t table.Table) bool {
	// Either kind may carry a user's columns that are named like the other's.
	if t.Meta.Kind != "" {
		return t.Meta.Kind == fcquery.KindPairs
	}
	hasLists := t.Schema.Has(fcquery.IDs) && t.Schema.Has(fcquery.Scores)
	return t.Schema.Has(table.ID) && !hasLists
}

// matchReader reads tables of results, pairs and groups.
type matchReader struct {
	// unread has the first fault of each column that a page can do without.
	unread map[string]error
}

// optional reads a cell that only adds to a match. It may be a user's own that has the name of one of
// ours, or one that a spreadsheet has cut short, so a fault in it stops nothing.
func optional[T any](r *matchReader, c table.Column, row int) (value T) {
	err := c.Unmarshal(row, &value)
	if err != nil {
		r.skip(c, err)
		return *new(T)
	}
	return value
}

// optionalList is optional for a list with an item for each of a query's matches.
func optionalList[T any](r *matchReader, c table.Column, row, matches int) []T {
	items := optional[[]T](r, c, row)
	if len(items) == matches {
		return items
	}
	if len(items) > 0 {
		r.skip(c, c.Errorf(row, "has %d items for %d ids", len(items), matches))
	}
	return make([]T, matches)
}

func (r *matchReader) skip(c table.Column, err error) {
	r.unread[c.Name()] = cmp.Or(r.unread[c.Name()], err)
}

// rankings reads a table of results or of pairs.
func (r *matchReader) rankings(t table.Table) ([]report.Ranking, error) {
	if holdsPairs(t) {
		pairs, _, err := r.pairs(t)
		return rankingsOf(pairs), err
	}
	rankings, _, err := r.results(t)
	return rankings, err
}

// results reads a table that has a row for each query, and gives its rows too.
func (r *matchReader) results(t table.Table) ([]report.Ranking, table.Batch, error) {
	found, rows, err := fcquery.ReadRankingRows(t)
	if err != nil {
		return nil, rows, err
	}
	rankings := make([]report.Ranking, len(found))
	for row, ranking := range found {
		matches, err := r.matches(ranking, rows, row)
		if err != nil {
			return nil, rows, err
		}
		rankings[row] = report.Ranking{Query: ranking.Query, Matches: matches, Complete: ranking.Complete}
	}
	return rankings, rows, nil
}

// matches joins a ranking with the other lists of its row.
func (r *matchReader) matches(ranking fcquery.Ranking, rows table.Batch, row int) ([]report.Match, error) {
	count := len(ranking.IDs)
	publishers := make([]string, count)
	if rows.Has(fcquery.Publishers) {
		lists, err := rows.Slice(row, row+1).Column(fcquery.Publishers).StringLists()
		if err != nil {
			return nil, err
		}
		publishers = lists[0]
	}
	if len(publishers) != count {
		return nil, rows.Errorf(row, "it has %d ids but %d publishers", count, len(publishers))
	}
	inliers := optionalList[*float64](r, rows.Column(fcquery.Inliers), row, count)
	points := optionalList[[]report.Point](r, rows.Column(fcquery.Points), row, count)
	thumbnails := optionalList[thumbnail.Thumbnail](r, rows.Column(thumbnail.ListColumn), row, count)
	matches := make([]report.Match, count)
	for i, id := range ranking.IDs {
		matches[i] = report.Match{
			ID: id, Publisher: publishers[i], Rank: int64(i + 1), Score: ranking.Scores[i],
			Inliers: inliers[i], Points: points[i], Thumbnail: thumbnails[i],
		}
	}
	return matches, nil
}

// pairs reads a table of pairs, and gives its rows too.
func (r *matchReader) pairs(t table.Table) ([]report.Pair, table.Batch, error) {
	if err := t.Require("results or pairs", fcquery.Query, table.ID, fcquery.Rank, fcquery.Score); err != nil {
		return nil, table.Batch{}, err
	}
	rows, err := t.ReadAll()
	if err != nil {
		return nil, rows, err
	}
	queries, queriesErr := names(rows.Column(fcquery.Query))
	ids, idsErr := names(rows.Column(table.ID))
	ranks, ranksErr := localNumbers[int64](t, rows.Column(fcquery.Rank))
	scores, scoresErr := localNumbers[float64](t, rows.Column(fcquery.Score))
	publishers, publishersErr := textsIfAny(rows, fcquery.Publisher)
	if err := cmp.Or(queriesErr, idsErr, ranksErr, scoresErr, publishersErr); err != nil {
		return nil, rows, err
	}
	tags, err := rows.Column(table.Keywords).StringLists()
	if err != nil { // the documents have none, or hold them in a form of their own
		tags = make([][]string, rows.Rows())
	}
	inliers, points, thumbnails := rows.Column(fcquery.Inliers), rows.Column(fcquery.Points), rows.Column(thumbnail.Column)
	pairs := make([]report.Pair, rows.Rows())
	for row := range pairs {
		pairs[row] = report.Pair{Query: queries[row], Match: report.Match{
			ID: ids[row], Publisher: publishers[row], Rank: ranks[row], Score: scores[row], Tags: tags[row],
			Inliers:   optional[*float64](r, inliers, row),
			Points:    optional[[]report.Point](r, points, row),
			Thumbnail: optional[thumbnail.Thumbnail](r, thumbnails, row),
		}}
	}
	return pairs, rows, nil
}

// rankingsOf gathers pairs by their queries, in whatever order a spreadsheet has left them.
func rankingsOf(pairs []report.Pair) (rankings []report.Ranking) {
	type numbered struct {
		query  string
		number int64
	}
	// Queries may share a name: the second match of some rank then belongs to the second of them.
	seen := map[numbered]int64{}
	places := map[numbered]int{}
	for _, pair := range pairs {
		rank := numbered{pair.Query, pair.Rank}
		query := numbered{pair.Query, seen[rank]}
		seen[rank]++
		place, known := places[query]
		if !known {
			place = len(rankings)
			places[query] = place
			rankings = append(rankings, report.Ranking{Query: pair.Query, Complete: true})
		}
		rankings[place].Matches = append(rankings[place].Matches, pair.Match)
	}
	for _, ranking := range rankings {
		slices.SortFunc(ranking.Matches, func(a, b report.Match) int { return cmp.Compare(a.Rank, b.Rank) })
	}
	return rankings
}

// names is texts for a column in which every row needs a value.
func names(c table.Column) ([]string, error) {
	if err := c.Complete(); err != nil {
		return nil, err
	}
	return texts(c)
}

// textsIfAny is texts for a column that a table may lack.
func textsIfAny(rows table.Batch, name string) ([]string, error) {
	if !rows.Has(name) {
		return make([]string, rows.Rows()), nil
	}
	return texts(rows.Column(name))
}

// texts also reads a column of JSON Lines in which only some names are in quotes.
func texts(c table.Column) ([]string, error) {
	cells, err := c.Strings()
	if c.IsJSON() {
		cells = batch.Map(cells, table.JSONText)
	}
	return cells, err
}

// localNumbers also reads those that a spreadsheet has written with decimal commas.
func localNumbers[T table.Number](t table.Table, c table.Column) ([]T, error) {
	parsed, err := c.Parsed(t.Meta.Numerals.Of(c))
	if err != nil {
		return nil, err
	}
	return table.Numbers[T](parsed)
}
