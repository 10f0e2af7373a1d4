package duplicates

import (
	"cmp"
	"slices"
	"strings"

	"gossipdex/internal/copies"
)

// The scores of identical files, of files with the same pixels, and the most that other copies get.
const identicalScore, samePictureScore, bestCopyScore = 1, 0.995, 0.98

// maxCombinations is the most pairs that the files of one picture or two are listed in, before each is listed only once.
const maxCombinations = 400

// Options say which pairs to list.
type Options struct {
	MinScore float64
	// Top is how many pairs to keep for each query; 0 keeps all.
	Top int
}

// pair has the earlier file as its query.
type pair struct {
	query, match *file
	score        float64
	rank         int64
}

// byName puts the first folder first.
func byName(a, b *file) int { return cmp.Or(a.folder-b.folder, strings.Compare(a.id, b.id)) }

// Pairs finds the copies. progress counts pictures, of which there are c.Pictures().
func (c *Collection) Pairs(o Options, progress func(done int)) Results {
	// The files of each picture, in the first folder and in the last.
	first, last := c.filesIn(0), c.filesIn(len(c.folders)-1)
	var matches []copies.Match
	if o.MinScore <= bestCopyScore {
		isAcross := func(a, b int) bool { return first[a] != nil && last[b] != nil || first[b] != nil && last[a] != nil }
		matches = copies.Find(c.sketches, isAcross, progress)
	}
	var pairs []pair
	for picture := range c.sketches {
		pairs = append(pairs, combine(first[picture], last[picture], samePictureScore)...)
	}
	for _, m := range matches {
		pairs = append(pairs, combine(first[m.A], last[m.B], bestCopyScore*m.Score)...)
		if len(c.folders) > 1 {
			pairs = append(pairs, combine(first[m.B], last[m.A], bestCopyScore*m.Score)...)
		}
	}
	pairs = ranked(slices.DeleteFunc(pairs, func(p pair) bool { return p.score < o.MinScore }))
	groups := groupsOf(pairs)
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return o.Top > 0 && p.rank > int64(o.Top) })
	return Results{pairs: pairs, groups: groups, folders: c.folders, options: o}
}

// Pictures counts the distinct pictures.
func (c *Collection) Pictures() int { return len(c.sketches) }

// filesIn lists each picture's files in a folder, by name.
func (c *Collection) filesIn(folder int) [][]*file {
	byPicture := make([][]*file, len(c.sketches))
	for _, f := range slices.SortedFunc(slices.Values(c.files), byName) {
		if f.folder == folder {
			byPicture[f.picture] = append(byPicture[f.picture], f)
		}
	}
	return byPicture
}

// combine pairs some files with others, which may be the same ones. If that makes too many pairs, each file is paired
// only with the first on the other side, and with the first there that is identical to it.
func combine(some, others []*file, score float64) (pairs []pair) {
	add := func(a, b *file) {
		if b == nil || a == b {
			return
		}
		p := pair{query: a, match: b, score: score}
		if byName(a, b) > 0 {
			p.query, p.match = b, a
		}
		if a.content == b.content {
			p.score = identicalScore
		}
		pairs = append(pairs, p)
	}
	if len(some)*len(others) <= maxCombinations {
		for _, a := range some {
			for _, b := range others {
				add(a, b)
			}
		}
		return pairs
	}
	for _, sides := range [][2][]*file{{some, others}, {others, some}} {
		firstWith := map[*content]*file{}
		for _, b := range slices.Backward(sides[1]) {
			firstWith[b.content] = b
		}
		for _, a := range sides[0] {
			add(a, sides[1][0])
			add(a, firstWith[a.content])
		}
	}
	return pairs
}

// ranked sorts the pairs by query, the best first, and drops repeats.
func ranked(pairs []pair) []pair {
	slices.SortFunc(pairs, func(p, q pair) int {
		return cmp.Or(byName(p.query, q.query), cmp.Compare(q.score, p.score), byName(p.match, q.match))
	})
	pairs = slices.Compact(pairs)
	for i := range pairs {
		pairs[i].rank = 1
		if i > 0 && pairs[i-1].query == pairs[i].query {
			pairs[i].rank += pairs[i-1].rank
		}
	}
	return pairs
}
