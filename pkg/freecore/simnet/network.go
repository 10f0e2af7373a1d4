// Package simnet runs FreeCore's peers on a simulated Chord ring.
package simnet

import (
	"fmt"

	"gossipdex/pkg/chord"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/random"
)

// Config is all that decides where things are stored.
type Config struct {
	Nodes int
	Shape freecore.Shape
	Seed  uint64 // of the nodes' ids, and of the node that publishes each document
}

// Network is a ring with a peer on each node. Searches may run at the same time, but not while
// anything is being published.
type Network struct {
	config    Config
	ring      *chord.Ring
	peers     []*freecore.Peer
	ids       map[string]bool
	nextStamp freecore.Stamp
}

// New makes a network that holds nothing.
func New(config Config) (*Network, error) {
	if err := config.Shape.Validate(); err != nil {
		return nil, err
	}
	ring, err := chord.New(config.Nodes, config.Seed)
	if err != nil {
		return nil, err
	}
	n := &Network{config: config, ring: ring, ids: map[string]bool{}}
	for node := range config.Nodes {
		n.peers = append(n.peers, freecore.NewPeer(config.Shape, ring.View(node)))
	}
	return n, nil
}

// Holdings is what a node stores. The caller must not change it.
func (n *Network) Holdings(node int) freecore.Holdings { return n.peers[node].Holdings() }

// Publish stores and indexes a document, from a random node. Stamps count up from 0.
func (n *Network) Publish(id string, description keywords.Set) (overlay.Cost, error) {
	publication := freecore.Publication{Stamp: n.nextStamp, ID: id, Keywords: description}
	if err := n.register(publication); err != nil {
		return overlay.Cost{}, err
	}
	from := random.New(n.config.Seed, "publisher", len(n.ids)).IntN(len(n.peers))
	return n.ring.Deliver(from, n.peers[from].Publish(publication), n.handle), nil
}

func (n *Network) register(publication freecore.Publication) error {
	if n.ids[publication.ID] {
		return fmt.Errorf("two documents have the id %q", publication.ID)
	}
	n.ids[publication.ID] = true
	n.nextStamp = max(n.nextStamp, publication.Stamp+1)
	return nil
}

// Search asks a query from a random node, which the seed and the query's number pick.
func (n *Network) Search(query freecore.Query, seed uint64, number int) (freecore.Answer, overlay.Cost, error) {
	from := random.New(seed, "coordinator", number).IntN(len(n.peers))
	search, first, err := n.peers[from].Search(query)
	if err != nil {
		return freecore.Answer{}, overlay.Cost{}, err
	}
	cost := n.ring.Deliver(from, first, func(node int, delivered overlay.Envelope) []overlay.Envelope {
		if delivered.Reply {
			return search.Handle(delivered)
		}
		return n.handle(node, delivered)
	})
	return search.Answer(), cost, nil
}

func (n *Network) handle(node int, delivered overlay.Envelope) []overlay.Envelope {
	return n.peers[node].Handle(delivered)
}
