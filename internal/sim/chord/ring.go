package chord

import (
	"fmt"
	"slices"

	"gossipdex/pkg/freecore/overlay"
)

// MaxNodes bounds a ring, whose finger tables take 256 bytes a node.
const MaxNodes = 1_000_000

// MaxReplicas bounds the copies of an ordinary key.
const MaxReplicas = 16

const keyBits = 64

// Ring is a set of nodes, numbered from 0 in the order of their ids. It never changes, so
// goroutines may share it.
type Ring struct {
	ids      []overlay.Key
	fingers  [keyBits][]int32 // fingers[i][n] owns ids[n] + 2^i
	replicas int
	down     []bool
}

// newRing builds a ring whose ids follow from the seed.
func newRing(nodes, replicas int, seed uint64) (*Ring, error) {
	if nodes < 1 || nodes > MaxNodes {
		return nil, fmt.Errorf("a ring has 1 to %d nodes, not %d", MaxNodes, nodes)
	}
	if replicas < 1 || replicas > MaxReplicas {
		return nil, fmt.Errorf("a ring keeps 1 to %d replicas, not %d", MaxReplicas, replicas)
	}
	r := &Ring{ids: join(nodes, seed), replicas: replicas, down: make([]bool, nodes)}
	for i := range r.fingers {
		r.fingers[i] = make([]int32, nodes)
	}
	for n, id := range r.ids {
		finger := (n + 1) % nodes
		for i := range keyBits {
			if start := id + 1<<i; !r.arc(finger).Contains(start) {
				finger = r.Owner(start)
			}
			r.fingers[i][n] = int32(finger)
		}
	}
	return r, nil
}

// Owner is the first node at or after key. It is the simulator's knowledge: no message is routed by it.
func (r *Ring) Owner(key overlay.Key) int {
	n, _ := slices.BinarySearch(r.ids, key)
	return n % len(r.ids)
}

// Owners is how many nodes, from a key's Owner on, hold what is stored under it.
func (r *Ring) Owners(class overlay.Class) int {
	return min(class.Owners(r.replicas), len(r.ids))
}

// Without is the same ring after these nodes have crashed. At least one must be left.
func (r *Ring) Without(nodes []int) *Ring {
	crashed := *r
	crashed.down = slices.Clone(r.down)
	for _, node := range nodes {
		crashed.down[node] = true
	}
	return &crashed
}

// View is what a node knows of the ring.
func (r *Ring) View(node int) overlay.View { return view{r, node} }

type view struct {
	ring *Ring
	node int
}

func (v view) Address() overlay.Key { return v.ring.ids[v.node] }

// Owned is the node's own arc, or that of a crashed predecessor whose replica it holds.
func (v view) Owned(key overlay.Key) overlay.Arc { return v.ring.arc(v.ring.Owner(key)) }

func (r *Ring) arc(node int) overlay.Arc {
	predecessor := node - 1
	if node == 0 {
		predecessor = len(r.ids) - 1
	}
	return overlay.Arc{First: r.ids[predecessor] + 1, Last: r.ids[node]}
}
