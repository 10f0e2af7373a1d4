package duplicates

// group is the files that pairs join, directly or through others.
type group struct {
	// number counts from 1, in the order of the pairs.
	number int64
	keep   *file
}

func groupsOf(pairs []pair) map[*file]*group {
	neighbours := map[*file][]*file{}
	for _, p := range pairs {
		neighbours[p.query] = append(neighbours[p.query], p.match)
		neighbours[p.match] = append(neighbours[p.match], p.query)
	}
	groups := map[*file]*group{}
	var count int64
	for _, p := range pairs {
		if groups[p.query] != nil {
			continue
		}
		count++
		g := &group{number: count, keep: p.query}
		for queue := []*file{p.query}; len(queue) > 0; queue = queue[1:] {
			f := queue[0]
			if groups[f] != nil {
				continue
			}
			groups[f] = g
			queue = append(queue, neighbours[f]...)
			if isBetter(f, g.keep) {
				g.keep = f
			}
		}
	}
	return groups
}

// isBetter prefers more pixels, then colour, and then more bytes. A link loses a tie, as it would be worthless once its
// target was deleted.
func isBetter(a, b *file) bool {
	switch {
	case a.pixels != b.pixels:
		return a.pixels > b.pixels
	case a.isGrey != b.isGrey:
		return b.isGrey
	case a.bytes != b.bytes:
		return a.bytes > b.bytes
	case a.isLink != b.isLink:
		return b.isLink
	}
	return byName(a, b) < 0
}
