package freecore

import (
	"slices"
	"sort"

	"gossipdex/pkg/freecore/overlay"
)

// visited is the keys whose owners a walk has been to: arcs in rising order, none of which wraps
// around or touches another.
type visited []overlay.Arc

// from is the position of the first arc that ends at or after key.
func (v visited) from(key overlay.Key) int {
	return sort.Search(len(v), func(i int) bool { return v[i].Last >= key })
}

func (v visited) contains(key overlay.Key) bool {
	i := v.from(key)
	return i < len(v) && v[i].First <= key
}

func (v visited) with(arc overlay.Arc) visited {
	if runs := arc.Unwrapped(); len(runs) > 1 {
		return v.with(runs[0]).with(runs[1])
	}
	start := v.from(max(arc.First, 1) - 1)
	end := start
	for ; end < len(v) && max(v[end].First, 1)-1 <= arc.Last; end++ {
		arc = overlay.Arc{First: min(arc.First, v[end].First), Last: max(arc.Last, v[end].Last)}
	}
	return slices.Replace(v, start, end, arc)
}

// nextGap is the first key outside v, going clockwise from key.
func (v visited) nextGap(key overlay.Key) (overlay.Key, bool) {
	// Arcs touch only across zero, so a gap lies behind the second at the latest.
	for range 3 {
		if !v.contains(key) {
			return key, true
		}
		key = v[v.from(key)].Last + 1
	}
	return 0, false
}

// nextOf is the first of the sorted targets outside v, going clockwise from key.
func (v visited) nextOf(targets []overlay.Key, key overlay.Key) (overlay.Key, bool) {
	start, _ := slices.BinarySearch(targets, key)
	for i := range targets {
		if target := targets[(start+i)%len(targets)]; !v.contains(target) {
			return target, true
		}
	}
	return 0, false
}
