package metrics

import (
	"cmp"
	"slices"

	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

// PrecisionAgainst compares results with those of a full scan for the same queries. With both cut
// to their best k, its recall is recall@k. A match that ties with the scan's last may stand for it.
func PrecisionAgainst(results, scan table.Table) (Figures, error) {
	found, foundErr := fcquery.ReadRankings(results)
	wanted, wantedErr := fcquery.ReadRankings(scan)
	if err := cmp.Or(foundErr, wantedErr); err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, results.Errorf("it holds no queries")
	}
	wantedBy := make(map[string]fcquery.Ranking, len(wanted))
	for _, ranking := range wanted {
		wantedBy[ranking.Query] = ranking
	}
	var sum matchTally
	for _, got := range found {
		want, wasAsked := wantedBy[got.Query]
		if !wasAsked {
			return nil, scan.Errorf("it lacks the query %q of %s", got.Query, results.Name)
		}
		sum.add(matchTally{returned: len(got.IDs), wanted: len(want.IDs), right: countShared(got, want)})
		if slices.Equal(got.IDs, want.IDs) && slices.Equal(got.Scores, want.Scores) {
			sum.identical++
		}
	}
	return Figures{
		{"precision", share(sum.right, sum.returned)}, {"recall", share(sum.right, sum.wanted)},
		{"identical", share(sum.identical, len(found))}, {"queries", len(found)},
	}, nil
}

func countShared(got, want fcquery.Ranking) int {
	ranked, isRanked := make([]scoredID, len(want.IDs)), make(map[string]bool, len(want.IDs))
	for i, id := range want.IDs {
		ranked[i], isRanked[id] = scoredID{id, want.Scores[i]}, true
	}
	for i, id := range got.IDs {
		if !isRanked[id] && len(ranked) > 0 && got.Scores[i] == ranked[len(ranked)-1].score {
			ranked = append(ranked, scoredID{id, got.Scores[i]})
		}
	}
	return countRight(got.IDs, ranked, len(want.IDs))
}
