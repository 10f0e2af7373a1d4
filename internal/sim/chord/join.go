package chord

import (
	"slices"

	"gossipdex/internal/random"
	"gossipdex/pkg/freecore/overlay"
)

// probes is how many random keys a joining node looks up. With hashed ids, the longest of a
// thousand arcs is some seven times the mean, which no way of storing things could make up for.
const probes = 4

// arcTree is a binary tree of arcs, of which the nodes own the leaves.
type arcTree []treeArc

type treeArc struct {
	overlay.Arc
	parts int // the position of the first of its two parts, or 0
}

func (c treeArc) length() uint64 { return uint64(c.Last - c.First) }

func (c arcTree) leaf(key overlay.Key) (at int) {
	for c[at].parts != 0 {
		at = c[at].parts
		if key > c[at].Last {
			at++
		}
	}
	return at
}

// join gives the ids of a ring, in order. Each node took an id in the middle third of the longest
// arc that it probed. The very middle would line all fingers up, which costs each lookup a hop.
func join(nodes int, seed uint64) []overlay.Key {
	rng := random.New(seed, "ring", 0)
	ids := []overlay.Key{^overlay.Key(0)}
	tree := append(make(arcTree, 0, 2*nodes), treeArc{Arc: overlay.Arc{Last: ids[0]}})
	for len(ids) < nodes {
		longest := tree.leaf(overlay.Key(rng.Uint64()))
		for range probes - 1 {
			if at := tree.leaf(overlay.Key(rng.Uint64())); tree[at].length() > tree[longest].length() {
				longest = at
			}
		}
		arc := tree[longest]
		third := arc.length() / 3
		id := arc.First + overlay.Key(third+rng.Uint64N(third))
		ids = append(ids, id)
		tree[longest].parts = len(tree)
		tree = append(tree, treeArc{Arc: overlay.Arc{First: arc.First, Last: id}}, treeArc{Arc: overlay.Arc{First: id + 1, Last: arc.Last}})
	}
	slices.Sort(ids)
	return ids
}
