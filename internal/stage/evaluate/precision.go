package evaluate

import (
	"cmp"
	"slices"

	"gossipdex/internal/report/sweep"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

var (
	precisionFigures sweep.Catalogue

	precisionFigure       = precisionFigures.Add(sweep.Figure{Name: "precision", Better: sweep.Higher})
	recallFigure          = precisionFigures.Add(sweep.Figure{Name: "recall", Better: sweep.Higher})
	filterPrecisionFigure = precisionFigures.Add(sweep.Figure{Name: "filter_precision", Better: sweep.Higher})
	identicalFigure       = precisionFigures.Add(sweep.Figure{Name: "identical", Better: sweep.Higher})
)

// Precision compares the results of a search with the truth: the documents that were indexed, or the
// results of a full scan for the same queries.
func Precision(results, truth table.Table) (*Result, error) {
	if isResults(truth) {
		return precisionAgainstScan(results, truth)
	}
	return precisionOfKeywords(results, truth)
}

// matchCounts is how one query fared.
type matchCounts struct {
	returned, wanted, right int
	// genuine counts those of the Bloom filters' matches that have the keywords.
	bloomMatches, genuine int
	identical             bool
}

// precisionResult pools the matches of all queries.
func precisionResult(meta table.Meta, queries []matchCounts, filtered bool) *Result {
	var sum matchCounts
	identical := 0
	for _, q := range queries {
		sum.returned += q.returned
		sum.wanted += q.wanted
		sum.right += q.right
		sum.bloomMatches += q.bloomMatches
		sum.genuine += q.genuine
		if q.identical {
			identical++
		}
	}
	r := newResult(meta, precisionFigure.Of(share(sum.right, sum.returned)), recallFigure.Of(share(sum.right, sum.wanted)))
	if filtered {
		r.add(filterPrecisionFigure.Of(share(sum.genuine, sum.bloomMatches)))
	}
	r.add(identicalFigure.Of(share(identical, len(queries))), queriesFigure.Of(len(queries)))
	return r
}

// precisionAgainstScan gives recall@k if both tables are cut to their best k. A match that ties with
// the scan's last may stand for it.
func precisionAgainstScan(results, scan table.Table) (*Result, error) {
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
	counts := make([]matchCounts, len(found))
	for i, got := range found {
		want, wasAsked := wantedBy[got.Query]
		if !wasAsked {
			return nil, scan.Errorf("it lacks the query %q of %s", got.Query, results.Name)
		}
		counts[i] = matchCounts{returned: len(got.IDs), wanted: len(want.IDs), right: countShared(got, want)}
		counts[i].identical = slices.Equal(got.IDs, want.IDs) && slices.Equal(got.Scores, want.Scores)
	}
	return precisionResult(results.Meta, counts, false), nil
}

type scoredID struct {
	id    string
	score float64
}

func countShared(got, want fcquery.Ranking) int {
	ranked := make([]scoredID, len(want.IDs))
	isRanked := make(map[string]bool, len(want.IDs))
	for i, id := range want.IDs {
		ranked[i] = scoredID{id, want.Scores[i]}
		isRanked[id] = true
	}
	for i, id := range got.IDs {
		if !isRanked[id] && len(ranked) > 0 && got.Scores[i] == ranked[len(ranked)-1].score {
			ranked = append(ranked, scoredID{id, got.Scores[i]})
		}
	}
	return countRight(got.IDs, ranked, len(want.IDs))
}

// countRight counts the ids that belong among the best few of the ranked matches. Where that cut
// goes through a tie, any of the tied documents may take a place that is left.
func countRight(ids []string, ranked []scoredID, best int) int {
	if best == 0 {
		return 0
	}
	returned := make(map[string]bool, len(ids))
	for _, id := range ids {
		returned[id] = true
	}
	cut := ranked[best-1].score
	above, tied, placesLeft := 0, 0, best
	for _, match := range ranked {
		if match.score > cut {
			placesLeft--
		}
		switch {
		case returned[match.id] && match.score > cut:
			above++
		case returned[match.id] && match.score == cut:
			tied++
		}
	}
	return above + min(tied, placesLeft)
}
