package metrics

import (
	"cmp"
	"slices"

	"gossipdex/internal/parallel"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/table"
)

// Precision compares the results of a search by keywords with a plain scan of the documents. The
// scan shares only the folding of keywords with the search. Shares pool the matches of all queries.
func Precision(results table.Table, truth fcindex.Documents) (Figures, error) {
	searches, err := readKeywordSearches(results)
	if err != nil {
		return nil, err
	}
	tallies := make([]matchTally, len(searches))
	parallel.For(len(searches), func(_, i int) { tallies[i] = searches[i].judge(truth) })
	var sum matchTally
	for _, t := range tallies {
		sum.add(t)
	}
	return Figures{
		{"precision", share(sum.right, sum.returned)}, {"recall", share(sum.right, sum.wanted)},
		{"filter_precision", share(sum.genuine, sum.bloomMatches)},
		{"identical", share(sum.identical, len(searches))}, {"queries", len(searches)},
	}, nil
}

// keywordSearch is a row of results: what was asked, and what came back.
type keywordSearch struct {
	query              string
	keywords           keywords.Set
	exact, excludeSelf bool
	top                int
	minScore           float64

	ids          []string
	scores       []float64
	bloomMatches int
}

func readKeywordSearches(results table.Table) ([]keywordSearch, error) {
	rows, err := readResults(results, "the results of a search by keywords", fcquery.Query, fcquery.IDs, fcquery.BloomMatches)
	if err != nil {
		return nil, err
	}
	queries, queriesErr := rows.Column(fcquery.Query).Strings()
	words, wordsErr := fcindex.ReadKeywords(rows)
	exact, exactErr := rows.Column(fcquery.Exact).Bools()
	excludeSelf, excludeSelfErr := rows.Column(fcquery.ExcludeSelf).Bools()
	top, topErr := table.Numbers[uint32](rows.Column(fcquery.Top))
	bloomMatches, bloomMatchesErr := table.Numbers[uint32](rows.Column(fcquery.BloomMatches))
	minScores, minScoresErr := table.Numbers[float64](rows.Column(fcquery.MinScore))
	ids, idsErr := rows.Column(fcquery.IDs).StringLists()
	scores, scoresErr := table.NumberLists[float64](rows.Column(fcquery.Scores))
	if err := cmp.Or(queriesErr, wordsErr, exactErr, excludeSelfErr, topErr, bloomMatchesErr, minScoresErr, idsErr, scoresErr); err != nil {
		return nil, err
	}
	searches := make([]keywordSearch, rows.Rows())
	for i := range searches {
		if len(words[i]) == 0 {
			return nil, rows.Errorf(i, "the query has no keywords")
		}
		searches[i] = keywordSearch{
			query: queries[i], keywords: words[i], exact: exact[i], excludeSelf: excludeSelf[i], top: int(top[i]), minScore: minScores[i],
			ids: ids[i], scores: scores[i], bloomMatches: int(bloomMatches[i]),
		}
	}
	return searches, nil
}

type scoredID struct {
	id    string
	score float64
}

// scan gives every match best first, with no regard to top, and how many documents fit the keywords at any score.
func (s keywordSearch) scan(truth fcindex.Documents) (matches []scoredID, fitting int) {
	for row, description := range truth.Keywords {
		isAbsent := func(word string) bool { return !slices.Contains(description, word) }
		if slices.ContainsFunc(s.keywords, isAbsent) || s.exact && !slices.Equal(description, s.keywords) {
			continue
		}
		fitting++
		match := scoredID{truth.IDs[row], float64(len(s.keywords)) / float64(len(description))}
		if match.score >= s.minScore && (!s.excludeSelf || match.id != s.query) {
			matches = append(matches, match)
		}
	}
	slices.SortStableFunc(matches, func(a, b scoredID) int { return cmp.Compare(b.score, a.score) })
	return matches, fitting
}

// matchTally counts matches, except for identical, which counts queries.
type matchTally struct {
	returned, wanted, right int
	bloomMatches, genuine   int
	identical               int
}

func (t *matchTally) add(more matchTally) {
	t.returned += more.returned
	t.wanted += more.wanted
	t.right += more.right
	t.bloomMatches += more.bloomMatches
	t.genuine += more.genuine
	t.identical += more.identical
}

func (s keywordSearch) judge(truth fcindex.Documents) matchTally {
	matches, fitting := s.scan(truth)
	wanted := matches
	if s.top > 0 {
		wanted = matches[:min(s.top, len(matches))]
	}
	// A filter misses nothing, so every document that fits is among the Bloom matches, unless it was never indexed.
	t := matchTally{returned: len(s.ids), wanted: len(wanted), bloomMatches: s.bloomMatches, genuine: min(fitting, s.bloomMatches)}
	t.right = countRight(s.ids, matches, len(wanted))
	sameID := func(match scoredID, id string) bool { return match.id == id }
	sameScore := func(match scoredID, score float64) bool { return match.score == score }
	if slices.EqualFunc(wanted, s.ids, sameID) && slices.EqualFunc(wanted, s.scores, sameScore) {
		t.identical = 1
	}
	return t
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
