package search

import (
	"math"
	"slices"

	"gossipdex/internal/parallel"
)

// shortlist holds the best matches so far. Nothing below floor can join them.
type shortlist struct {
	matches []Match
	floor   float32
	// isHeap says that matches is full, and that none is worse than its parent.
	isHeap bool
}

func (o *Options) shortlists(queries int) []shortlist {
	return slices.Repeat([]shortlist{{floor: o.lowestScore()}}, queries)
}

func (o *Options) lowestScore() float32 {
	if o.MinScore == nil {
		return float32(math.Inf(-1))
	}
	return float32(*o.MinScore)
}

// cut keeps those of some ranked matches that Top and MinScore allow.
func (o *Options) cut(ranked []Match) []Match {
	if o.Top > 0 && len(ranked) > o.Top {
		ranked = ranked[:o.Top]
	}
	lowest := o.lowestScore()
	return slices.DeleteFunc(ranked, func(m Match) bool { return m.Score < lowest })
}

// offer adds a match that reaches the floor, unless it is to be skipped.
func (o *Options) offer(l *shortlist, query int, m Match) {
	if o.Skip != nil && o.Skip(query, m.Row) {
		return
	}
	if o.Top == 0 || len(l.matches) < o.Top {
		l.matches = append(l.matches, m)
	} else {
		l.replaceWorst(m)
	}
	if len(l.matches) == o.Top {
		l.heapify()
		l.floor = l.matches[0].Score
	}
}

func (l *shortlist) replaceWorst(m Match) {
	l.heapify()
	if isWorse(l.matches[0], m) {
		l.sink(0, m)
	}
}

func (l *shortlist) heapify() {
	if l.isHeap {
		return
	}
	for at := len(l.matches)/2 - 1; at >= 0; at-- {
		l.sink(at, l.matches[at])
	}
	l.isHeap = true
}

// sink puts m in a place of the heap, or as far below it as there are worse matches.
func (l *shortlist) sink(at int, m Match) {
	heap := l.matches
	for child := 2*at + 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) && isWorse(heap[child+1], heap[child]) {
			child++
		}
		if !isWorse(heap[child], m) {
			break
		}
		heap[at] = heap[child]
		at = child
	}
	heap[at] = m
}

// isWorse is Compare(a, b) > 0, but short enough to be inlined.
func isWorse(a, b Match) bool { return a.Score < b.Score || a.Score == b.Score && a.Row > b.Row }

func (o *Options) ranked(best []shortlist) [][]Match {
	all := make([][]Match, len(best))
	parallel.For(len(all), func(_, query int) {
		best[query].trim(o.Top)
		all[query] = best[query].matches
	})
	return all
}

func (l *shortlist) trim(top int) {
	slices.SortFunc(l.matches, Compare)
	l.isHeap = false
	if top > 0 && len(l.matches) >= top {
		l.matches, l.floor = l.matches[:top], l.matches[top-1].Score
	}
}
