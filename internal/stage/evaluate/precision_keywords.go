package evaluate

import (
	"cmp"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/table"
)

// precisionOfKeywords compares the results of a search by keywords with a plain scan of the
// documents. The scan shares only the folding and splitting of keywords with the search.
func precisionOfKeywords(results, documents table.Table) (*Result, error) {
	searches, textColumns, err := readKeywordSearches(results)
	if err != nil {
		return nil, err
	}
	if documents.Meta.TextColumns == nil {
		documents.Meta.TextColumns = textColumns
	}
	truth, err := fcindex.ReadDocuments(documents)
	if err != nil {
		return nil, err
	}
	counts := make([]matchCounts, len(searches))
	parallel.For(len(searches), func(_, i int) { counts[i] = searches[i].judge(truth) })
	return precisionResult(results.Meta, counts, true), nil
}

// keywordSearch is a row of results: what was asked, and what came back.
type keywordSearch struct {
	query       string
	asked       freecore.Criteria
	excludeSelf bool
	top, offset int

	ids          []string
	scores       []float64
	bloomMatches int
	total        int
	isCounted    bool
}

// readKeywordSearches also gives the columns of the documents that were searched as free text.
func readKeywordSearches(results table.Table) (_ []keywordSearch, textColumns []string, _ error) {
	rows, err := readResults(results, "the results of a search by keywords", fcquery.Query, fcquery.IDs, fcquery.BloomMatches, table.Keywords)
	if err != nil {
		return nil, nil, err
	}
	queries, queriesErr := rows.Column(fcquery.Query).Strings()
	words, wordsErr := fcquery.ReadWords(rows, nil)
	exact, exactErr := rows.Column(fcquery.Exact).Bools()
	excludeSelf, excludeSelfErr := rows.Column(fcquery.ExcludeSelf).Bools()
	top, topErr := table.Numbers[uint32](rows.Column(fcquery.Top))
	bloomMatches, bloomMatchesErr := table.Numbers[uint32](rows.Column(fcquery.BloomMatches))
	minScores, minScoresErr := table.Numbers[float64](rows.Column(fcquery.MinScore))
	ids, idsErr := rows.Column(fcquery.IDs).StringLists()
	scores, scoresErr := table.NumberLists[float64](rows.Column(fcquery.Scores))
	offsets, offsetsErr := orZeros(rows, fcquery.Offset, table.Numbers[uint32])
	totals, totalsErr := orZeros(rows, fcquery.Matches, table.Numbers[uint32])
	texts, textsErr := orZeros(rows, fcquery.TextColumns, table.Column.StringLists)
	askedErr := cmp.Or(queriesErr, wordsErr, exactErr, excludeSelfErr, topErr, minScoresErr, offsetsErr, textsErr)
	if err := cmp.Or(askedErr, bloomMatchesErr, idsErr, scoresErr, totalsErr); err != nil {
		return nil, nil, err
	}
	searches := make([]keywordSearch, rows.Rows())
	for i := range searches {
		if err := words[i].Check(); err != nil {
			return nil, nil, rows.Errorf(i, "%w", err)
		}
		searches[i] = keywordSearch{
			query: queries[i], asked: words[i].Criteria(), excludeSelf: excludeSelf[i], top: int(top[i]), offset: int(offsets[i]),
			ids: ids[i], scores: scores[i], bloomMatches: int(bloomMatches[i]), total: int(totals[i]),
		}
		searches[i].isCounted = rows.Has(fcquery.Matches) && !rows.Column(fcquery.Matches).IsNull(i)
		searches[i].asked.Conditions = freecore.Conditions{Exact: exact[i], MinScore: minScores[i]}
	}
	return searches, texts[0], nil
}

// orZeros reads a column, in which a null or its absence gives zero values.
func orZeros[T any](rows table.Batch, name string, read func(table.Column) ([]T, error)) ([]T, error) {
	values := make([]T, rows.Rows())
	if !rows.Has(name) {
		return values, nil
	}
	told := slices.DeleteFunc(batch.Range(rows.Rows()), rows.Column(name).IsNull)
	if len(told) == 0 {
		return values, nil
	}
	some, err := read(rows.Column(name).Take(told))
	for i, value := range some {
		values[told[i]] = value
	}
	return values, err
}

// finds reports whether a description has a keyword of the query, and appends to named those of its own that make it so.
func (s keywordSearch) finds(keyword string, description keywords.Set, named *[]string) (has bool) {
	if slices.Contains(description, keyword) {
		has = true
		*named = append(*named, keyword)
	}
	words, isPhrase := s.asked.Phrases[keyword]
	if isPhrase && description.Has(keywords.TextMark) && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(description, word) }) {
		has = true
		*named = append(*named, words...)
	}
	return has
}

// score is the share of a description that the query names, if it fits.
func (s keywordSearch) score(description keywords.Set) (score float64, fits bool) {
	var named []string
	hasText := description.Has(keywords.TextMark)
	has := func(keyword string) bool { return s.finds(keyword, description, &named) }
	lacks := func(keyword string) bool { return !has(keyword) && (!hasText || !s.asked.Punctuation.Has(keyword)) }
	if hasText && s.asked.TagsOnly || slices.ContainsFunc(s.asked.Keywords, lacks) || slices.ContainsFunc(s.asked.Not, has) {
		return 0, false
	}
	fits = len(s.asked.Any) == 0
	for _, keyword := range s.asked.Any {
		fits = has(keyword) || fits
	}
	score = float64(len(keywords.Union(named))) / float64(len(description.Unmarked()))
	return score, fits && (!s.asked.Exact || score == 1)
}

// scan gives every match best first, with no regard to top, and how many documents fit the keywords at any score.
func (s keywordSearch) scan(truth fcindex.Documents) (matches []scoredID, fitting int) {
	for row, description := range truth.Keywords {
		score, fits := s.score(description)
		if !fits {
			continue
		}
		fitting++
		if id := truth.IDs[row]; score >= s.asked.MinScore && (!s.excludeSelf || id != s.query) {
			matches = append(matches, scoredID{id, score})
		}
	}
	slices.SortStableFunc(matches, func(a, b scoredID) int { return cmp.Compare(b.score, a.score) })
	return matches, fitting
}

func (s keywordSearch) judge(truth fcindex.Documents) matchCounts {
	all, fitting := s.scan(truth)
	matches := all[min(s.offset, len(all)):]
	wanted := freecore.Best(matches, s.top)
	// A filter misses nothing, so every document that fits is among the Bloom matches, unless it was never indexed.
	t := matchCounts{returned: len(s.ids), wanted: len(wanted), bloomMatches: s.bloomMatches, genuine: min(fitting, s.bloomMatches)}
	t.right = countRight(s.ids, matches, len(wanted))
	sameID := func(match scoredID, id string) bool { return match.id == id }
	sameScore := func(match scoredID, score float64) bool { return match.score == score }
	sameTotal := !s.isCounted || s.total == len(all)
	t.identical = slices.EqualFunc(wanted, s.ids, sameID) && slices.EqualFunc(wanted, s.scores, sameScore) && sameTotal
	return t
}
