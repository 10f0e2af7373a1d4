package chord

import (
	"math"
	"math/rand/v2"
	"testing"

	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

func newRing(t *testing.T, nodes int) *Ring {
	t.Helper()
	r, err := New(nodes, 7)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// naiveSuccessor is the node that a key reaches first by going clockwise.
func naiveSuccessor(r *Ring, key overlay.Key) int {
	nearest := 0
	for node, id := range r.ids {
		if id-key < r.ids[nearest]-key {
			nearest = node
		}
	}
	return nearest
}

func TestRoutesEndAtTheSuccessor(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, nodes := range []int{1, 2, 3, 10, 500} {
		r := newRing(t, nodes)
		keys := []overlay.Key{0, math.MaxUint64}
		for _, id := range r.ids {
			keys = append(keys, id-1, id, id+1, overlay.Key(rng.Uint64()))
		}
		for _, key := range keys {
			want := naiveSuccessor(r, key)
			routed, _ := r.route(rng.IntN(nodes), key)
			if routed != want || r.Owner(key) != want || !r.View(want).Owned(key).Contains(key) {
				t.Fatalf("%d nodes, key %x: routed to %d, owner %d, want %d", nodes, key, routed, r.Owner(key), want)
			}
		}
	}
}

func TestEveryFingerOwnsItsStart(t *testing.T) {
	r := newRing(t, 50)
	for node, fingers := range r.fingers {
		for i, finger := range fingers {
			if want := naiveSuccessor(r, r.ids[node]+1<<i); int(finger) != want {
				t.Fatalf("finger %d of node %d is %d, want %d", i, node, finger, want)
			}
		}
	}
}

func TestLookupsTakeAboutHalfOfLog2Hops(t *testing.T) {
	const lookups = 20_000
	rng := rand.New(rand.NewPCG(2, 2))
	for _, nodes := range []int{100, 1000, 10_000} {
		r := newRing(t, nodes)
		var total int64
		for range lookups {
			_, hops := r.route(rng.IntN(nodes), overlay.Key(rng.Uint64()))
			total += hops
		}
		mean, expected := float64(total)/lookups, math.Log2(float64(nodes))/2
		t.Logf("%d nodes: %.2f hops", nodes, mean)
		if math.Abs(mean-expected) > 0.6 {
			t.Errorf("want about %.2f", expected)
		}
	}
}

type text string

func (m text) Encode(e *wire.Encoder) { e.String(string(m)) }

func TestCostsCountEveryHopAndTheLongestChain(t *testing.T) {
	const asker = 3
	r := newRing(t, 200)
	reply := overlay.Envelope{To: r.View(asker).Address(), Reply: true, Message: text("yes")}
	// The request to the asker itself, and its reply, are free.
	requests := []overlay.Envelope{{To: reply.To, Message: text("there?")}}
	var want overlay.Cost
	for _, node := range []int{4, 60, 130, 199} {
		request := overlay.Envelope{To: r.ids[node], Message: text("there?")}
		requests = append(requests, request)
		_, hops := r.route(asker, request.To)
		bytes := hops*int64(len(wire.Marshal(request))) + int64(len(wire.Marshal(reply)))
		want = want.Beside(overlay.Cost{Hops: hops + 1, Messages: hops + 1, Bytes: bytes})
	}
	replies := 0
	got := r.Deliver(asker, requests, func(node int, delivered overlay.Envelope) []overlay.Envelope {
		if !delivered.Reply {
			return []overlay.Envelope{reply}
		}
		if node == asker {
			replies++
		}
		return nil
	})
	if got != want || replies != len(requests) {
		t.Errorf("cost %+v with %d replies, want %+v with %d", got, replies, want, len(requests))
	}
}
