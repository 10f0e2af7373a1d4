package report

import (
	"cmp"
	"slices"
)

type groupView struct {
	Group
	// Copies starts with the one to keep. Each has the score of its best pair.
	Copies []card
	Size   int
}

// Hidden counts the copies that are not shown.
func (g groupView) Hidden() int { return g.Size - len(g.Copies) }

// LacksKept reports whether the copy to keep cannot be marked: its rows were taken out, or both folders have its id.
func (g groupView) LacksKept() bool { return g.Keep != "" && g.Copies[0].Verdict != keep }

type groupsView struct {
	Shown          []groupView
	Groups, Photos int
}

// member names a photo of a group. Its folder is "" if there is only one.
type member struct {
	folder        Folder
	publisher, id string
}

// SpanTwoFolders reports whether the groups show by themselves that they are of two folders. Within
// one, no id is paired with itself.
func (s Searches) SpanTwoFolders() bool {
	return slices.ContainsFunc(s.Groups, func(g Group) bool {
		return g.KeepPath != "" || slices.ContainsFunc(g.Pairs, func(p Pair) bool { return p.Query == p.ID })
	})
}

func (v viewer) groups() groupsView {
	var queries, matches Folder
	if v.QueryImages != nil || v.SpanTwoFolders() {
		queries, matches = FirstFolder, SecondFolder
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
	view := groupView{Group: group, Size: len(members)}
	kept := keptOf(group, members)
	if kept > 0 {
		members = slices.Concat(members[kept:kept+1], members[:kept], members[kept+1:])
	}
	for i, m := range head(members, v.Top) {
		c := v.copyCard(m, best[m])
		if i == 0 && kept >= 0 {
			c.Verdict = keep
		}
		view.Copies = append(view.Copies, c)
	}
	return view
}

// membersOf lists a group's photos, and describes each by its best pair.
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
				known.Score = pair.Score
			}
			if m == match {
				known.Tags, known.Thumbnail = pair.Tags, pair.Thumbnail
			}
			known.Publisher, known.ID = m.publisher, m.id
			best[m] = known
		}
	}
	return members, best
}

// keptOf finds the copy to keep. It gives -1 unless just one can be meant, as the others may get deleted.
func keptOf(group Group, members []member) int {
	isMeant := func(m member) bool {
		return m.id == group.Keep && (group.KeepFolder == "" || m.folder == group.KeepFolder)
	}
	kept := slices.IndexFunc(members, isMeant)
	if slices.ContainsFunc(members[kept+1:], isMeant) {
		return -1
	}
	return kept
}

func (v viewer) copyCard(m member, match Match) card {
	name := cmp.Or(v.FolderNames[m.folder], string(m.folder))
	if m.folder == FirstFolder {
		return card{Match: match, Photo: v.gallery.add(match, v.QueryImages), Folder: name}
	}
	c := v.matchCard(match)
	c.Folder = name
	return c
}
