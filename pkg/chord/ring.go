// Package chord simulates a Chord ring (Stoica et al., 2001) and counts what is sent over it.
//
// The ring is stable: every finger is right, and no node joins or leaves. Lookups are recursive,
// so the message itself travels from finger to finger. A node that finds a key between a finger's
// start and that finger's node knows the owner, and sends straight to it; plain Chord draws that
// conclusion from its first finger alone.
package chord

import (
	"fmt"
	"math/bits"
	"slices"

	"gossipdex/pkg/freecore/overlay"
)

// MaxNodes bounds a ring, whose finger tables take 256 bytes a node.
const MaxNodes = 1_000_000

const keyBits = 64

// Ring is a set of nodes, numbered from 0 in the order of their ids. It never changes, so
// goroutines may share it.
type Ring struct {
	ids     []overlay.Key
	fingers [][keyBits]int32 // fingers[n][i] owns ids[n] + 2^i
}

// New builds a ring whose ids are hashed from the seed and a counter.
func New(nodes int, seed uint64) (*Ring, error) {
	if nodes < 1 || nodes > MaxNodes {
		return nil, fmt.Errorf("a ring has 1 to %d nodes, not %d", MaxNodes, nodes)
	}
	r := &Ring{fingers: make([][keyBits]int32, nodes)}
	for n := range nodes {
		r.ids = append(r.ids, overlay.Hash(fmt.Appendf(nil, "%d/%d", seed, n)))
	}
	slices.Sort(r.ids)
	if len(slices.Compact(r.ids)) < nodes {
		return nil, fmt.Errorf("seed %d gives two nodes the same id: choose another", seed)
	}
	for n, id := range r.ids {
		finger := (n + 1) % nodes
		for i := range keyBits {
			if start := id + 1<<i; !r.arc(finger).Contains(start) {
				finger = r.Owner(start)
			}
			r.fingers[n][i] = int32(finger)
		}
	}
	return r, nil
}

// Nodes is the size of the ring.
func (r *Ring) Nodes() int { return len(r.ids) }

// Owner is the first node at or after key. It is the simulator's knowledge: no message is routed by it.
func (r *Ring) Owner(key overlay.Key) int {
	n, _ := slices.BinarySearch(r.ids, key)
	return n % len(r.ids)
}

// View is what a node knows of the ring.
func (r *Ring) View(node int) overlay.View { return view(r.arc(node)) }

// view is the arc from just after a node's predecessor to the node itself.
type view overlay.Arc

func (v view) Address() overlay.Key          { return v.Last }
func (v view) Owned(overlay.Key) overlay.Arc { return overlay.Arc(v) }

func (r *Ring) arc(node int) overlay.Arc {
	predecessor := node - 1
	if node == 0 {
		predecessor = len(r.ids) - 1
	}
	return overlay.Arc{First: r.ids[predecessor] + 1, Last: r.ids[node]}
}

// route follows fingers from a node to the owner of key.
func (r *Ring) route(node int, key overlay.Key) (owner int, hops int64) {
	for !r.arc(node).Contains(key) {
		// This is the last finger that starts at or before the key: its node either owns the key or precedes it.
		finger := bits.Len64(uint64(key-r.ids[node])) - 1
		node = int(r.fingers[node][finger])
		hops++
	}
	return node, hops
}
