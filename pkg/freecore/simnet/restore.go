package simnet

import (
	"errors"
	"fmt"

	"gossipdex/pkg/freecore"
)

// Restore makes a network from what each of its nodes held, without sending a message. It refuses
// holdings that publishing could not have left, since a search over them would miss matches unseen.
func Restore(config Config, holdings []freecore.Holdings) (*Network, error) {
	if len(holdings) != config.Nodes {
		return nil, fmt.Errorf("%d nodes are stored, of %d", len(holdings), config.Nodes)
	}
	n, err := New(config)
	if err != nil {
		return nil, err
	}
	a := audit{network: n, stamps: map[freecore.Stamp]bool{}}
	for node, held := range holdings {
		if err := a.restore(node, held); err != nil {
			return nil, fmt.Errorf("node %d: %w", node, err)
		}
	}
	if a.balance != 0 {
		return nil, errors.New("the fragments are not those of the publications")
	}
	return n, nil
}

// audit checks holdings against each other, which no single peer can.
type audit struct {
	network *Network
	stamps  map[freecore.Stamp]bool
	balance uint64 // the digests of the fragments that publications call for, less those of the fragments stored
}

func (a *audit) restore(node int, held freecore.Holdings) error {
	if err := a.network.peers[node].Restore(held); err != nil {
		return err
	}
	for _, publication := range held.Publications {
		if err := a.publication(node, publication); err != nil {
			return err
		}
	}
	for _, list := range held.Fragments {
		if owner := a.network.ring.Owner(list.Chunk.Key()); owner != node {
			return fmt.Errorf("chunk %#x belongs on node %d", list.Chunk, owner)
		}
		for stamp := range list.Stamps.All() {
			a.balance -= digest(list.Chunk, list.Rank, stamp)
		}
	}
	return nil
}

func (a *audit) publication(node int, publication freecore.Publication) error {
	if err := a.network.register(publication); err != nil {
		return err
	}
	if a.stamps[publication.Stamp] {
		return fmt.Errorf("two documents have the stamp %d", publication.Stamp)
	}
	a.stamps[publication.Stamp] = true
	shape := a.network.config.Shape
	filter := shape.Filter(publication.Keywords)
	if owner := a.network.ring.Owner(filter.Key()); owner != node {
		return fmt.Errorf("document %q belongs on node %d", publication.ID, owner)
	}
	for rank, chunk := range shape.Chunks(filter) {
		a.balance += digest(chunk, rank, publication.Stamp)
	}
	return nil
}

// digest scrambles a fragment, so that sums over two different sets of them all but never agree.
func digest(chunk freecore.Chunk, rank int, stamp freecore.Stamp) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h := uint64(odd)
	for _, field := range [...]uint64{uint64(chunk), uint64(rank), uint64(stamp)} {
		h = (h ^ field) * odd
		h ^= h >> 32
	}
	return h
}
