package fcquery

import (
	"cmp"
	"slices"

	"gossipdex/pkg/table"
)

// Ranking is a row of a results table, with its ids as text.
type Ranking struct {
	Query    string
	IDs      []string
	Scores   []float64
	Complete bool
}

// ReadRankings reads a whole results table.
func ReadRankings(t table.Table) ([]Ranking, error) {
	rankings, _, err := ReadRankingRows(t)
	return rankings, err
}

// ReadRankingRows is ReadRankings, and gives the table's rows too, for their other columns.
func ReadRankingRows(t table.Table) ([]Ranking, table.Batch, error) {
	if err := t.Require(string(table.KindResults), Query, IDs, Scores); err != nil {
		return nil, table.Batch{}, err
	}
	rows, err := t.ReadAll()
	if err != nil || rows.Rows() == 0 { // a header alone gives the columns no types
		return nil, table.Batch{}, err
	}
	queries, queriesErr := rows.Column(Query).Strings()
	ids, idsErr := rows.Column(IDs).StringLists()
	scores, scoresErr := table.NumberLists[float64](rows.Column(Scores))
	complete := slices.Repeat([]bool{true}, rows.Rows())
	if rows.Has(Complete) { // a table of duplicates lacks it
		complete, err = rows.Column(Complete).Bools()
	}
	if err := cmp.Or(queriesErr, idsErr, scoresErr, err); err != nil {
		return nil, table.Batch{}, err
	}
	rankings := make([]Ranking, len(queries))
	for row := range rankings {
		if len(ids[row]) != len(scores[row]) {
			return nil, table.Batch{}, rows.Errorf(row, "it has %d ids but %d scores", len(ids[row]), len(scores[row]))
		}
		rankings[row] = Ranking{queries[row], ids[row], scores[row], complete[row]}
	}
	return rankings, rows, nil
}
