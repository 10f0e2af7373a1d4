package chord

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

func testRing(t *testing.T, nodes int) *Ring {
	t.Helper()
	r, err := newRing(nodes, 3, 7)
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
		r := testRing(t, nodes)
		keys := []overlay.Key{0, math.MaxUint64}
		for _, id := range r.ids {
			keys = append(keys, id-1, id, id+1, overlay.Key(rng.Uint64()))
		}
		for _, key := range keys {
			want := naiveSuccessor(r, key)
			routed, _ := r.route(rng.IntN(nodes), key, r.Owner(key))
			if routed != want || r.Owner(key) != want || !r.View(want).Owned(key).Contains(key) {
				t.Fatalf("%d nodes, key %x: routed to %d, owner %d, want %d", nodes, key, routed, r.Owner(key), want)
			}
		}
	}
}

func TestEveryFingerOwnsItsStart(t *testing.T) {
	r := testRing(t, 50)
	for i, fingers := range r.fingers {
		for node, finger := range fingers {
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
		r := testRing(t, nodes)
		var total int64
		for range lookups {
			key := overlay.Key(rng.Uint64())
			_, hops := r.route(rng.IntN(nodes), key, r.Owner(key))
			total += int64(hops)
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
	r := testRing(t, 200)
	reply := overlay.Envelope{To: r.View(asker).Address(), Route: overlay.Reply, Message: text("yes")}
	// The request to the asker itself, and its reply, are free.
	requests := []overlay.Envelope{{To: reply.To, Message: text("there?")}}
	var want overlay.Cost
	for _, node := range []int{4, 60, 130, 199} {
		request := overlay.Envelope{To: r.ids[node], Message: text("there?")}
		requests = append(requests, request)
		_, routed := r.route(asker, request.To, node)
		hops := int64(routed)
		bytes := hops*int64(len(wire.Marshal(&request))) + int64(len(wire.Marshal(&reply)))
		want = want.Beside(overlay.Cost{Hops: hops + 1, Messages: hops + 1, Bytes: bytes})
	}
	replies := 0
	got, err := r.Deliver(asker, requests, func(node int, delivered overlay.Envelope) ([]overlay.Envelope, error) {
		if delivered.Route != overlay.Reply {
			return []overlay.Envelope{reply}, nil
		}
		if node == asker {
			replies++
		}
		return nil, nil
	})
	if err != nil || got != want || replies != len(requests) {
		t.Errorf("cost %+v with %d replies, want %+v with %d", got, replies, want, len(requests))
	}
}

func TestNoArcIsFarAboveTheMean(t *testing.T) {
	for _, nodes := range []int{3, 100, 1000, 10_000} {
		r := testRing(t, nodes)
		for node := range nodes {
			if arc := r.arc(node); float64(arc.Last-arc.First)/math.MaxUint64*float64(nodes) > 4 {
				t.Fatalf("of %d nodes, one owns %x", nodes, arc)
			}
		}
	}
}

func receivers(t *testing.T, r *Ring, from int, envelope overlay.Envelope) (nodes []int, cost overlay.Cost) {
	t.Helper()
	envelope.Message = text("")
	cost, err := r.Deliver(from, []overlay.Envelope{envelope}, func(node int, _ overlay.Envelope) ([]overlay.Envelope, error) {
		nodes = append(nodes, node)
		return nil, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return nodes, cost
}

func TestAnEnvelopeReachesTheFirstLiveOwnerOrNobody(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		nodes := 1 + rng.IntN(60)
		order := rng.Perm(nodes)
		from, down := order[0], order[1:][:rng.IntN(nodes)]
		r := testRing(t, nodes).Without(down)
		envelope := overlay.Envelope{To: overlay.Key(rng.Uint64()), Class: overlay.Class(rng.IntN(2))}
		var want []int
		for i := range map[overlay.Class]int{overlay.Standard: 3, overlay.Durable: 5}[envelope.Class] {
			if node := (naiveSuccessor(r, envelope.To) + i) % nodes; want == nil && !slices.Contains(down, node) {
				want = []int{node}
			}
		}
		if got, _ := receivers(t, r, from, envelope); !slices.Equal(got, want) {
			t.Fatalf("%d nodes without %v: reached %v, want %v", nodes, down, got, want)
		}
	}
}

func TestHintsAndCopies(t *testing.T) {
	r := testRing(t, 200)
	key := r.ids[199]
	_, lookup := receivers(t, r, 20, overlay.Envelope{To: key})
	for hint, hops := range map[int]int64{199: 1, 50: 1 + lookup.Hops} {
		got, cost := receivers(t, r, 20, overlay.Envelope{To: key, Route: overlay.Hinted, Hint: r.ids[hint]})
		if !slices.Equal(got, []int{199}) || cost.Hops != hops {
			t.Errorf("hint %d: reached %v in %d hops, want %d", hint, got, cost.Hops, hops)
		}
	}
	if got, cost := receivers(t, r, 199, overlay.Envelope{To: key, Route: overlay.Copy}); !slices.Equal(got, []int{0, 1}) || cost.Messages != 2 {
		t.Errorf("copies reached %v at %+v", got, cost)
	}
}
