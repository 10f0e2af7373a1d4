package report

import (
	"maps"
	"slices"

	"gossipdex/internal/thumbnail"
)

// Searches is some rankings, or else some groups of copies, and what is known of the user's own photos.
type Searches struct {
	Rankings []Ranking
	Groups   []Group
	// AreGroups tells a table of groups that is empty from one of rankings.
	AreGroups bool
	// Label gives the class of an id, or "".
	Label func(id string) string
	// LabelsFromIDs says that Label goes by the id's text, and so holds for every publisher.
	LabelsFromIDs bool
	Tags          map[string][]string
}

// Ranking is what one query found, best first.
type Ranking struct {
	Query    string
	Matches  []Match
	Complete bool
}

// Group is some copies of one picture, and the pairs that join them.
type Group struct {
	Number int64
	// Keep is the id of the copy to keep.
	Keep string
	// KeepPath is the folder of that copy, as the table names it if there are two.
	KeepPath string
	// KeepFolder says which of the two that is, or is "" if that is not known.
	KeepFolder Folder
	Pairs      []Pair
}

// Folder is one of two that were compared, or "" where there is only one.
type Folder string

// The queries are of the first folder, and their matches of the second.
const (
	FirstFolder  Folder = "first folder"
	SecondFolder Folder = "second folder"
)

// Pair is a query and one of its matches.
type Pair struct {
	Query string
	Match
}

// Match is a photo that a query found.
type Match struct {
	ID string
	// Publisher is "" unless the match came from a real network, where ids are unique only to their publisher.
	Publisher string
	Rank      int64
	Score     float64
	// Inliers is nil if the match's geometry was not checked.
	Inliers *float64
	Points  []Point
	// Thumbnail and Tags came with the match, and so are its publisher's own.
	Thumbnail thumbnail.Thumbnail
	Tags      []string
}

// Point is one spot in a query and in its match, in pixels of the upright originals.
type Point struct {
	QueryX float64 `json:"query_x"`
	QueryY float64 `json:"query_y"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
}

// Publishers lists those that the matches name, in order.
func (s Searches) Publishers() []string {
	names := map[string]bool{}
	for _, ranking := range s.Rankings {
		for _, match := range ranking.Matches {
			names[match.Publisher] = true
		}
	}
	for _, group := range s.Groups {
		for _, pair := range group.Pairs {
			names[pair.Publisher] = true
		}
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}
