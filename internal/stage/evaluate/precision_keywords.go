package evaluate

import (
	"cmp"
	"slices"

	"gossipdex/internal/collection"
	"gossipdex/internal/parallel"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/table"
)

// precisionOfKeywords compares the results of a search by keywords with a plain scan of the
// documents. The scan shares only the folding of keywords with the search.
func precisionOfKeywords(results, documents table.Table) (*Result, error) {
	truth, err := fcindex.ReadDocuments(documents)
	if err != nil {
		return nil, err
	}
	searches, err := readKeywordSearches(results)
	if err != nil {
		return nil, err
	}
	counts := make([]matchCounts, len(searches))
	parallel.For(len(searches), func(_, i int) { counts[i] = searches[i].judge(truth) })
	return precisionResult(results.Meta, counts, true), nil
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
	words, wordsErr := collection.ReadKeywords(rows)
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

func (s keywordSearch) judge(truth fcindex.Documents) matchCounts {
	matches, fitting := s.scan(truth)
	wanted := matches
	if s.top > 0 {
		wanted = matches[:min(s.top, len(matches))]
	}
	// A filter misses nothing, so every document that fits is among the Bloom matches, unless it was never indexed.
	t := matchCounts{returned: len(s.ids), wanted: len(wanted), bloomMatches: s.bloomMatches, genuine: min(fitting, s.bloomMatches)}
	t.right = countRight(s.ids, matches, len(wanted))
	sameID := func(match scoredID, id string) bool { return match.id == id }
	sameScore := func(match scoredID, score float64) bool { return match.score == score }
	t.identical = slices.EqualFunc(wanted, s.ids, sameID) && slices.EqualFunc(wanted, s.scores, sameScore)
	return t
}
