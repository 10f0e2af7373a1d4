package copies

import (
	"cmp"
	"slices"

	"gossipdex/internal/parallel"
	"gossipdex/internal/spill"
)

// Match says that two pictures, numbered as their sketches with A < B, are copies.
type Match struct {
	A, B int
	// Score is the share of the detail in their overlap that is the same.
	Score float64
}

// Find lists the matches among the pairs that are wanted, in order. isWanted must be symmetric, and its calls overlap.
// Where a picture has dozens of copies, it is matched with enough of them to join them into a group.
func Find(sketches []Sketch, isWanted func(a, b int) bool, progress func(done int)) []Match {
	x := newIndex(sketches)
	const step = 256 // pictures between reports of progress
	byPicture := make([][]Match, len(sketches))
	for first := 0; first < len(sketches); first += step {
		progress(first)
		parallel.For(min(step, len(sketches)-first), func(_, i int) { byPicture[first+i] = x.matches(first+i, isWanted) })
	}
	all := slices.Concat(byPicture...)
	slices.SortFunc(all, func(m, n Match) int { return cmp.Or(m.A-n.A, m.B-n.B, cmp.Compare(n.Score, m.Score)) })
	return slices.CompactFunc(all, func(m, n Match) bool { return m.A == n.A && m.B == n.B })
}

// matches examines a picture's candidates. The lower number goes first, so that both of a pair get one verdict.
func (x *index) matches(own int, isWanted func(a, b int) bool) (matches []Match) {
	spill.Trim() // thumbnails may lie on disk
	for _, c := range x.candidates(own, func(other int) bool { return other != own && isWanted(own, other) }) {
		a, b := min(own, c.picture), max(own, c.picture)
		t, ok := align(&x.sketches[a], &x.sketches[b], c.isMirrored)
		if !ok {
			continue
		}
		if e := compare(x.sketches[a].Thumbnail, x.sketches[b].Thumbnail, t); e.isCopy() {
			matches = append(matches, Match{a, b, e.score()})
		}
	}
	return matches
}
