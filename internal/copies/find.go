package copies

import (
	"cmp"
	"slices"

	"gossipdex/internal/batch"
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
	matchesOf := func(own int) ([]Match, error) {
		spill.Trim()
		var matches []Match
		for _, c := range x.candidates(own, func(other int) bool { return other != own && isWanted(own, other) }) {
			a, b := min(own, c.picture), max(own, c.picture)
			if e := examine(&sketches[a], &sketches[b], c.isMirrored); e.isCopy() {
				matches = append(matches, Match{a, b, e.score()})
			}
		}
		return matches, nil
	}
	var all []Match
	done := 0
	for matches := range parallel.Map(parallel.Items(batch.Range(len(sketches))), 8*parallel.Workers(), matchesOf) {
		all = append(all, matches...)
		done++
		progress(done)
	}
	slices.SortFunc(all, func(m, n Match) int { return cmp.Or(m.A-n.A, m.B-n.B, cmp.Compare(n.Score, m.Score)) })
	return slices.CompactFunc(all, func(m, n Match) bool { return m.A == n.A && m.B == n.B })
}

func examine(a, b *Sketch, isMirrored bool) evidence {
	t, ok := align(a, b, isMirrored)
	if !ok {
		return evidence{}
	}
	return compare(a.Thumbnail, b.Thumbnail, t)
}
