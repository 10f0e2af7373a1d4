package report

import "slices"

const (
	firstFolder  = "first folder"
	secondFolder = "second folder"
)

type groupView struct {
	Number int64
	Keep   string
	// Copies starts with the one to keep. Each has the score and inliers of its best pair.
	Copies   []card
	Size     int
	Drawings drawings
}

// Hidden counts the copies that are not shown.
func (g groupView) Hidden() int { return g.Size - len(g.Copies) }

// LacksKept reports whether the rows of the copy to keep were taken out of the table.
func (g groupView) LacksKept() bool { return g.Keep != "" && g.Copies[0].Verdict != keep }

type groupsView struct {
	Shown          []groupView
	Groups, Photos int
}

// member names a photo of a group. Its folder is "" if there is only one.
type member struct{ folder, publisher, id string }

// SpanTwoFolders reports whether the groups show by themselves that their queries and their matches
// are of different folders, as no photo is paired with itself.
func (s Searches) SpanTwoFolders() bool {
	return slices.ContainsFunc(s.Groups, func(g Group) bool {
		return slices.ContainsFunc(g.Pairs, func(p Pair) bool { return p.Query == p.ID })
	})
}

func (v viewer) groups() groupsView {
	var queries, matches string
	if v.QueryImages != nil || v.SpanTwoFolders() {
		queries, matches = firstFolder, secondFolder
	}
	ends := func(p Pair) (member, member) { return member{queries, "", p.Query}, member{matches, p.Publisher, p.ID} }
	view := groupsView{Groups: len(v.Groups)}
	for _, group := range head(v.Groups, v.Queries) {
		shown := v.group(group, ends)
		view.Shown = append(view.Shown, shown)
		view.Photos += shown.Size
	}
	return view
}

func (v viewer) group(group Group, ends func(Pair) (query, match member)) groupView {
	members, best := membersOf(group, ends)
	view := groupView{Number: group.Number, Keep: group.Keep, Size: len(members)}
	cards := map[member]card{}
	for i, m := range head(members, v.Top) {
		c := v.copyCard(m, best[m])
		if i == 0 && m.id == group.Keep {
			c.Verdict = keep
		}
		cards[m] = c
		view.Copies = append(view.Copies, c)
	}
	for _, pair := range group.Pairs {
		query, match := ends(pair)
		found := cards[match]
		found.Match = pair.Match
		view.Drawings.add(cards[query], found)
	}
	view.Drawings = head(view.Drawings, v.Top)
	return view
}

// membersOf lists a group's photos with the one to keep first, and describes each by its best pair.
func membersOf(group Group, ends func(Pair) (query, match member)) (members []member, best map[member]Match) {
	best = map[member]Match{}
	for _, pair := range group.Pairs {
		query, match := ends(pair)
		for _, m := range []member{query, match} {
			known, seen := best[m]
			if !seen {
				members = append(members, m)
			}
			if !seen || pair.Score > known.Score {
				known.Score, known.Inliers = pair.Score, pair.Inliers
			}
			if m == match {
				known.Tags, known.Thumbnail = pair.Tags, pair.Thumbnail
			}
			known.Publisher, known.ID = m.publisher, m.id
			best[m] = known
		}
	}
	kept := slices.IndexFunc(members, func(m member) bool { return m.id == group.Keep && m.folder != secondFolder })
	if kept < 0 {
		kept = slices.IndexFunc(members, func(m member) bool { return m.id == group.Keep })
	}
	if kept > 0 {
		members = slices.Concat(members[kept:kept+1], members[:kept], members[kept+1:])
	}
	return members, best
}

func (v viewer) copyCard(m member, match Match) card {
	if m.folder == firstFolder {
		return card{Match: match, Photo: v.gallery.add(match, v.QueryImages), Folder: m.folder}
	}
	c := v.matchCard(match)
	c.Folder = m.folder
	return c
}
