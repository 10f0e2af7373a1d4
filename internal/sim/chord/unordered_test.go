package chord_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
)

// xorPeer is a peer of an overlay without order, hints or routing: as in Kademlia, a key's owners
// are those nearest to it by exclusive or. Unlike the simulator's, it has a store of its own.
type xorPeer struct {
	address overlay.Key
	store   freecore.MemoryStore
	lists   freecore.Snapshot
	down    bool
}

func (p *xorPeer) Address() overlay.Key              { return p.address }
func (p *xorPeer) Owned(key overlay.Key) overlay.Arc { return overlay.Arc{First: key, Last: key} }

type xorNetwork []*xorPeer

func (n xorNetwork) liveOwners(e overlay.Envelope) xorNetwork {
	nearest := slices.SortedFunc(slices.Values(n), func(a, b *xorPeer) int { return cmp.Compare(a.address^e.To, b.address^e.To) })
	return slices.DeleteFunc(nearest[:e.Class.Owners(3)], func(p *xorPeer) bool { return p.down })
}

func (n xorNetwork) publish(t *testing.T, from *xorPeer, envelopes []overlay.Envelope) {
	for _, e := range envelopes {
		for i, owner := range n.liveOwners(e) {
			if e.Route == overlay.Copy && owner == from || e.Route != overlay.Copy && i > 0 {
				continue
			}
			out, err := freecore.Apply(e, owner, &owner.store)
			if err != nil {
				t.Fatal(err)
			}
			n.publish(t, owner, out)
		}
	}
}

func (n xorNetwork) ask(t *testing.T, search *freecore.Search, envelopes []overlay.Envelope) {
	for _, e := range envelopes {
		if e.Route == overlay.Reply {
			n.ask(t, search, search.Handle(e.Message))
			continue
		}
		owner := n.liveOwners(e)[0]
		out, err := freecore.Serve(e, owner, owner.lists)
		if err != nil {
			t.Fatal(err)
		}
		n.ask(t, search, out)
	}
}

func TestFastNeedsNoOrderAndOutlivesAnyTwoPeers(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	network := make(xorNetwork, 8)
	for i := range network {
		network[i] = &xorPeer{address: overlay.Key(rng.Uint64())}
	}
	scheme, documents := freecore.Fast{Shape: freecore.DefaultShape}, randomDocuments(rng, 2000)
	// Some are sent twice, as after a lost acknowledgement.
	for _, d := range slices.Concat(documents, documents[400:600]) {
		network.publish(t, nil, scheme.Publish(d, freecore.Add))
	}
	for _, d := range documents[:500] {
		network.publish(t, nil, scheme.Publish(d, freecore.Remove))
	}
	documents = documents[500:]
	for _, peer := range network {
		peer.lists = peer.store.Snapshot()
	}
	for range 100 {
		for i, j := range rng.Perm(len(network)) {
			network[j].down = i < 2
		}
		query := randomQuery(rng, documents)
		search, first, err := freecore.NewSearch(scheme, query, 0)
		if err != nil {
			t.Fatal(err)
		}
		network.ask(t, search, first)
		if answer, want := search.Answer(), scan(documents, query); !answer.Complete || !slices.Equal(answer.Matches, want) {
			t.Fatalf("%+v: got %+v, want %v", query, answer, want)
		}
	}
}
