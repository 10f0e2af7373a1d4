package chord

import (
	"cmp"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/internal/random"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
)

// Publications travel in batches, and a batch's envelopes are handled shard by shard of the ring,
// in order of key. That uses all cores, and fetches a list from memory once for many edits. Each
// list still gets its edits in the order of the publications.
const (
	shardBits     = 8
	shardCount    = 1 << shardBits
	batchKeywords = 1 << 19
)

func shardOf(key overlay.Key) int { return int(key >> (64 - shardBits)) }

// Storage is what all the nodes of a network store. Its zero value is empty.
type Storage [shardCount]freecore.MemoryStore

// Restore takes back a list that has passed Check.
func (h *Storage) Restore(list freecore.List) { h[shardOf(list.Key)].Restore(list) }

// Snapshot gives all the lists.
func (h *Storage) Snapshot() freecore.Snapshot {
	var parts [shardCount]freecore.Snapshot
	parallel.For(shardCount, func(_, i int) { parts[i] = h[i].Snapshot() })
	total := 0
	for _, part := range parts {
		total += len(part)
	}
	all := make(freecore.Snapshot, 0, total)
	for kind := freecore.Kind(0); len(all) < total; kind++ {
		for i := range parts {
			for ; len(parts[i]) > 0 && parts[i][0].Kind == kind; parts[i] = parts[i][1:] {
				all = append(all, parts[i][0])
			}
		}
	}
	return all
}

// Publish adds or removes publications, each from a random node that its stamp picks. It tells
// progress how many are done, and counts messages and bytes, but not hops.
func (n *Network) Publish(held *Storage, publications []freecore.Publication, op freecore.Op, progress func(done int)) (overlay.Cost, error) {
	w := new(shards)
	for first, some := range batch.ByWeight(publications, batchKeywords, weightOf) {
		w.start(n, some, op)
		for w.sort() {
			parallel.For(shardCount, func(_, i int) { w[i].handle(n, &held[i]) })
		}
		progress(first + len(some))
	}
	var cost overlay.Cost
	var err error
	for i := range w {
		cost.Messages += w[i].cost.Messages
		cost.Bytes += w[i].cost.Bytes
		err = cmp.Or(err, w[i].err)
	}
	return cost, err
}

// weightOf is about the memory that a publication's envelopes take, with a keyword's as 1.
func weightOf(p freecore.Publication) int {
	const coordinatesPerKeyword = 32
	weight := 1 + len(p.Keywords)
	if p.Signature != nil {
		weight += len(p.Signature.Cells) + p.Signature.Vector.Dim/coordinatesPerKeyword
	}
	return weight
}

type shards [shardCount]shard

type shard struct {
	inbox, outbox []delivery
	cost          overlay.Cost
	err           error
}

// delivery is an envelope, with the node that it reaches and the publication that caused it.
type delivery struct {
	envelope    overlay.Envelope
	node, cause int32
}

func (w *shards) start(n *Network, publications []freecore.Publication, op freecore.Op) {
	parallel.For(shardCount, func(_, share int) {
		for i := len(publications) * share / shardCount; i < len(publications)*(share+1)/shardCount; i++ {
			from := random.New(n.config.Seed, "publisher", int(publications[i].Stamp)).IntN(n.config.Nodes)
			w[share].send(n, from, int32(i), freecore.Publish(n.config.Scheme, publications[i], op))
		}
	})
}

// sort moves what was sent to the shards that it is for, and reports whether there was any.
func (w *shards) sort() (busy bool) {
	for i := range w {
		for _, p := range w[i].outbox {
			to := &w[shardOf(p.envelope.To)]
			to.inbox = append(to.inbox, p)
			busy = true
		}
		w[i].outbox = w[i].outbox[:0]
	}
	return busy
}

func (s *shard) send(n *Network, from int, cause int32, envelopes []overlay.Envelope) {
	for i := range envelopes {
		s.cost = s.cost.Beside(n.ring.Send(from, &envelopes[i], func(node, _ int) {
			if envelopes[i].Route != overlay.Copy {
				s.outbox = append(s.outbox, delivery{envelopes[i], int32(node), cause})
			}
		}))
	}
}

func (s *shard) handle(n *Network, store freecore.Store) {
	slices.SortFunc(s.inbox, func(a, b delivery) int {
		if a.envelope.To != b.envelope.To {
			return cmp.Compare(a.envelope.To, b.envelope.To)
		}
		return int(a.cause - b.cause)
	})
	for _, p := range s.inbox {
		out, err := freecore.Apply(p.envelope, n.views[p.node], store)
		s.err = cmp.Or(s.err, err)
		s.send(n, int(p.node), p.cause, out)
	}
	s.inbox = s.inbox[:0]
}
