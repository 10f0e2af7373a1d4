package freecore_test

import (
	"fmt"
	"log"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
)

// This network is a single peer, which owns every key. With more peers, each has a store of its
// own, and an envelope goes to the owner of its key To.
func Example() {
	scheme := freecore.Fast{Shape: freecore.DefaultShape}
	store := new(freecore.MemoryStore)
	peer := overlay.NoView{}

	documents := []freecore.Publication{
		{Stamp: 1, ID: "chord.pdf", Keywords: keywords.NewSet([]string{"DHT", "ring", "lookup", "p2p"})},
		{Stamp: 2, ID: "bloom.pdf", Keywords: keywords.NewSet([]string{"filter", "hash"})},
		{Stamp: 3, ID: "kademlia.pdf", Keywords: keywords.NewSet([]string{"DHT", "p2p"})},
	}
	var queue []overlay.Envelope
	for _, document := range documents {
		queue = append(queue, freecore.Publish(scheme, document, freecore.Add)...)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if queue[0].Route == overlay.Copy {
			continue // it is for the key's other replicas, and there are none
		}
		sent, err := freecore.Apply(queue[0], peer, store)
		if err != nil {
			log.Fatal(err)
		}
		queue = append(queue, sent...)
	}

	query := freecore.Query{Top: 10}
	query.Keywords = keywords.NewSet([]string{"p2p", "dht"})
	search, queue, err := freecore.NewSearch(scheme, query, peer.Address())
	if err != nil {
		log.Fatal(err)
	}
	lists := store.Snapshot()
	for ; len(queue) > 0; queue = queue[1:] {
		if queue[0].Route == overlay.Reply {
			queue = append(queue, search.Handle(queue[0].Message)...)
			continue
		}
		sent, err := freecore.Serve(queue[0], peer, lists)
		if err != nil {
			log.Fatal(err)
		}
		queue = append(queue, sent...)
	}

	// A score is the share of the document's keywords that the query names.
	for _, match := range search.Answer().Matches {
		fmt.Println(match.ID, match.Score)
	}
	// Output:
	// kademlia.pdf 1
	// chord.pdf 0.5
}
