package report

import "slices"

// Ranking is what one query found, best first.
type Ranking struct {
	Query    string
	IDs      []string
	Scores   []float64
	Complete bool
}

// Searches is some rankings, and what is known of their ids.
type Searches struct {
	Rankings []Ranking
	// Label gives the group of an id, or "".
	Label func(id string) string
	Tags  map[string][]string
}

// MatchOptions say how much of some searches to show, and with which photos.
type MatchOptions struct {
	Queries, Top int // 0 shows all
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
	Thumbnails         []embedded
	Queries, Top       int
	Judged, RightFirst int
}

// Matches is a page that shows each query beside what it found. It also gives the ids for which the
// albums, unless they are empty, had no photo that could be read.
func Matches(s Searches, o MatchOptions, progress func(done int)) (html []byte, missing []string, err error) {
	view := matchesView{Queries: len(s.Rankings)}
	photos := gallery{numbers: map[string]int{}}
	for _, ranking := range head(s.Rankings, o.Queries) {
		search := s.view(ranking, o, &photos)
		if s.Label(ranking.Query) != "" {
			view.Judged++
		}
		first := slices.IndexFunc(search.Matches, func(c card) bool { return c.Verdict != itself })
		if first >= 0 && search.Matches[first].Verdict == right {
			view.RightFirst++
		}
		view.Searches = append(view.Searches, search)
		view.Top = max(view.Top, len(search.Matches))
	}
	view.Thumbnails, missing = photos.render(progress)
	html, err = page("Matches", "matches.html", view)
	return html, missing, err
}

// head is the first n items, or all for 0.
func head[T any](items []T, n int) []T {
	if n == 0 {
		return items
	}
	return items[:min(n, len(items))]
}

func (s Searches) view(ranking Ranking, o MatchOptions, photos *gallery) searchView {
	query := card{ID: ranking.Query, Tags: s.Tags[ranking.Query]}
	query.Thumbnail = photos.add(query.ID, o.QueryImages, o.Images)
	search := searchView{Query: query, Complete: ranking.Complete}
	label := s.Label(query.ID)
	for i, id := range head(ranking.IDs, o.Top) {
		match := card{ID: id, Tags: s.Tags[id], Rank: i + 1, Score: ranking.Scores[i]}
		match.Thumbnail = photos.add(id, o.Images)
		_, queryIsAnother := o.QueryImages[id]
		switch {
		case id == query.ID && !queryIsAnother:
			match.Verdict = itself
		case label != "" && s.Label(id) == label:
			match.Verdict = right
		case label != "":
			match.Verdict = wrong
		}
		search.Matches = append(search.Matches, match)
	}
	return search
}
