package report

import (
	"slices"
)

// MatchOptions say how much of some searches to show, and with which photos.
type MatchOptions struct {
	Queries, Top int // 0 shows all
	// Images has the photos of the matches by their publisher, which is "" if the user named none.
	Images map[string]Album
	// QueryImages has the photos of queries that are not among those. It is nil if the user named none.
	QueryImages Album
	// FolderNames has what the user calls two folders of copies.
	FolderNames map[Folder]string
}

// owner is the publisher of the user's own collection. With the folders of several there is none.
func (o MatchOptions) owner() (publisher string, ok bool) {
	for publisher := range o.Images {
		return publisher, len(o.Images) == 1
	}
	return "", true
}

// isOwn reports whether a publisher's ids are those of the user's own collection.
func (o MatchOptions) isOwn(publisher string) bool {
	owner, ok := o.owner()
	return ok && (publisher == "" || publisher == owner)
}

// album has a publisher's photos, or is nil.
func (o MatchOptions) album(publisher string) Album {
	if o.isOwn(publisher) {
		publisher, _ = o.owner()
	}
	return o.Images[publisher]
}

type verdict string

const (
	right  verdict = "right"
	wrong  verdict = "wrong"
	itself verdict = "itself"
	keep   verdict = "keep"
)

// Mark says the verdict in words, for those who cannot tell its colour.
func (v verdict) Mark() string {
	return map[verdict]string{right: "✓ right", wrong: "✗ wrong", itself: "the query", keep: "✓ keep"}[v]
}

// card is a query, a match or a copy.
type card struct {
	Match
	Photo   *photo // or nil
	Verdict verdict
	Folder  string
}

type searchView struct {
	Query    card
	Matches  []card
	Drawings drawings
	Complete bool
}

type rankingsView struct {
	Searches           []searchView
	Queries, Top       int
	Judged, RightFirst int
}

// Matches is a page that shows each query beside what it found, or each group of copies.
func Matches(s Searches, o MatchOptions, progress func(done int)) ([]byte, Gaps, error) {
	v := viewer{Searches: s, MatchOptions: o, gallery: newGallery()}
	title, data := "Matches", map[string]any{}
	if s.AreGroups {
		title = "Duplicates"
		data["Groups"] = v.groups()
	} else {
		data["Rankings"] = v.rankings()
	}
	photos, gaps, err := v.gallery.render(progress)
	if err != nil {
		return nil, Gaps{}, err
	}
	data["Photos"] = photos
	html, err := page(title, "matches.html", data)
	return html, gaps, err
}

// viewer lays searches out for a page, and gathers the photos that it needs.
type viewer struct {
	Searches
	MatchOptions
	gallery *gallery
}

// head is the first n items, or all for 0.
func head[T any](items []T, n int) []T {
	if n == 0 {
		return items
	}
	return items[:min(n, len(items))]
}

func (v viewer) rankings() rankingsView {
	view := rankingsView{Queries: len(v.Rankings)}
	for _, ranking := range head(v.Rankings, v.Queries) {
		search := v.search(ranking)
		view.Searches = append(view.Searches, search)
		view.Top = max(view.Top, len(search.Matches))

		first := wrong // for a query that found nothing else
		if i := slices.IndexFunc(search.Matches, func(c card) bool { return c.Verdict != itself }); i >= 0 {
			first = search.Matches[i].Verdict
		}
		if v.Label(ranking.Query) != "" && first != "" {
			view.Judged++
		}
		if first == right {
			view.RightFirst++
		}
	}
	return view
}

func (v viewer) search(ranking Ranking) searchView {
	search := searchView{Query: v.queryCard(ranking.Query), Complete: ranking.Complete}
	for _, match := range head(ranking.Matches, v.Top) {
		found := v.matchCard(match)
		found.Verdict = v.judge(ranking.Query, match)
		search.Matches = append(search.Matches, found)
		search.Drawings.add(search.Query, found)
	}
	return search
}

func (v viewer) queryCard(id string) card {
	own := v.album("")
	query := card{Match: Match{ID: id}}
	query.Photo = v.gallery.add(query.Match, v.QueryImages, own)
	// The collection's tags for this id would be those of a namesake.
	if !v.QueryImages.has(id) || !own.has(id) {
		query.Tags = v.Tags[id]
	}
	return query
}

func (v viewer) matchCard(match Match) card {
	if tags, known := v.Tags[match.ID]; known && v.isOwn(match.Publisher) {
		match.Tags = tags
	}
	return card{Match: match, Photo: v.gallery.add(match, v.album(match.Publisher))}
}

func (v viewer) judge(query string, match Match) verdict {
	isOwn := v.isOwn(match.Publisher)
	label := v.Label(query)
	switch {
	case isOwn && match.ID == query && !v.QueryImages.has(query):
		return itself
	case label == "" || !isOwn && !v.LabelsFromIDs:
		return ""
	case v.Label(match.ID) == label:
		return right
	default:
		return wrong
	}
}
