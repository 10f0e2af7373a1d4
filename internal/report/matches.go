package report

import (
	"slices"

	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/freecore"
)

// MatchOptions say how much of some results to show, and what is known of their ids.
type MatchOptions struct {
	Queries, Top int // 0 shows all
	Catalogue    Catalogue
	// Images has the photos of the matches, and QueryImages those of queries that are not among them.
	Images, QueryImages Album
}

type verdict string

const (
	right  verdict = "right"
	wrong  verdict = "wrong"
	itself verdict = "itself"
)

// Mark says the verdict in words, for those who cannot tell its colour.
func (v verdict) Mark() string {
	return map[verdict]string{right: "✓ right", wrong: "✗ wrong", itself: "the query"}[v]
}

// card is a query, or a match if it has a rank.
type card struct {
	ID        string
	Tags      []string
	Thumbnail int // from 1, or 0
	Rank      int
	Score     float64
	Verdict   verdict
}

type searchView struct {
	Query    card
	Matches  []card
	Complete bool
}

type matchesView struct {
	Searches           []searchView
	Thumbnails         []thumbnail
	Queries, Top       int
	Judged, RightFirst int
}

// Matches shows each query beside what it found. It also gives the ids for which the albums, unless
// they are empty, had no photo that could be read.
func Matches(rankings []fcquery.Ranking, o MatchOptions, progress func(done int)) (_ Section, unseen []string, err error) {
	view := matchesView{Queries: len(rankings)}
	photos := gallery{numbers: map[string]int{}}
	for _, ranking := range freecore.Best(rankings, o.Queries) {
		search, isLabelled := o.judge(ranking)
		search.Query.Thumbnail = photos.want(ranking.Query, o.QueryImages, o.Images)
		for i, match := range search.Matches {
			search.Matches[i].Thumbnail = photos.want(match.ID, o.Images)
		}
		first := slices.IndexFunc(search.Matches, func(c card) bool { return c.Verdict != itself })
		if isLabelled {
			view.Judged++
		}
		if first >= 0 && search.Matches[first].Verdict == right {
			view.RightFirst++
		}
		view.Searches, view.Top = append(view.Searches, search), max(view.Top, len(search.Matches))
	}
	view.Thumbnails, unseen = photos.develop(progress)
	section, err := newSection("Matches", "matches.html", view)
	return section, unseen, err
}

func (o MatchOptions) judge(ranking fcquery.Ranking) (search searchView, isLabelled bool) {
	search = searchView{Query: card{ID: ranking.Query, Tags: o.Catalogue.tags[ranking.Query]}, Complete: ranking.Complete}
	label := o.Catalogue.label(ranking.Query)
	for i, id := range freecore.Best(ranking.IDs, o.Top) {
		match := card{ID: id, Tags: o.Catalogue.tags[id], Rank: i + 1, Score: ranking.Scores[i]}
		_, queryIsAnother := o.QueryImages[id]
		switch {
		case id == ranking.Query && !queryIsAnother:
			match.Verdict = itself
		case label != "" && o.Catalogue.label(id) == label:
			match.Verdict = right
		case label != "":
			match.Verdict = wrong
		}
		search.Matches = append(search.Matches, match)
	}
	return search, label != ""
}
