package chord

import (
	"math/bits"

	"gossipdex/pkg/freecore/overlay"
)

// path finds where an envelope ends, and whether that node is one that it was meant for.
func (r *Ring) path(from int, envelope *overlay.Envelope) (node, hops int, arrives bool) {
	owner := r.Owner(envelope.To)
	if envelope.Route == overlay.Reply {
		return owner, direct(from, owner), !r.down[owner]
	}
	owns := func(node int) bool { return (node-owner+len(r.ids))%len(r.ids) < r.Owners(envelope.Class) }
	if envelope.Route == overlay.Hinted {
		node = r.Owner(envelope.Hint)
		hops = direct(from, node)
		if !r.down[node] && owns(node) {
			return node, hops, true
		}
	}
	node, more := r.route(from, envelope.To, owner)
	return node, hops + more, owns(node)
}

func direct(from, to int) int {
	if from == to {
		return 0
	}
	return 1
}

// route follows fingers from a node to the first live one at or after key, whose Owner is given.
func (r *Ring) route(node int, key overlay.Key, owner int) (reached, hops int) {
	for r.down[owner] {
		owner = r.after(owner)
	}
	for node != owner {
		next, tries := r.forward(node, key)
		node = next
		hops += tries
	}
	return node, hops
}

// forward takes one step towards key. A try at a crashed node costs as much as a hop.
func (r *Ring) forward(node int, key overlay.Key) (next, tries int) {
	next = -1
	// The last finger that starts at or before the key leads to a node that owns or precedes it.
	for finger := bits.Len64(uint64(key-r.ids[node])) - 1; finger >= 0; finger-- {
		if to := int(r.fingers[finger][node]); to != next {
			next = to
			tries++
			if !r.down[next] {
				return next, tries
			}
		}
	}
	for r.down[next] { // only the list of successors is left
		next = r.after(next)
		tries++
	}
	return next, tries
}

func (r *Ring) after(node int) int { return (node + 1) % len(r.ids) }
