package index

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"gossipdex/internal/batch"
	"gossipdex/internal/p2p"
	"gossipdex/internal/p2p/store"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Replicas are compared bucket by bucket of the keys, and only the buckets that differ are sent.
// Durable lists have buckets of their own, so that a server mostly holds all of a bucket or none.
const bucketBits = 10

type digests [2 << bucketBits]uint64

func bucketOf(e store.Entry) int {
	return int(e.Key>>(64-bucketBits))<<1 | int(classOf(e.Kind))
}

func (sums *digests) Encode(e *wire.Encoder) {
	for _, sum := range sums {
		e.Uint(sum)
	}
}

func decodeDigests(d *wire.Decoder) *digests {
	sums := new(digests)
	for i := range sums {
		sums[i] = d.Uint()
	}
	return sums
}

// digests covers the entries held here that one server owns, and those of them that another owns too.
func (s *Server) digests(among members, owner, other overlay.Key) (owned, shared *digests, err error) {
	owned = new(digests)
	shared = new(digests)
	isOwned := ownedBy(among, owner)
	isShared := ownedBy(among, other)
	return owned, shared, s.store.Each(func(e store.Entry) {
		if isOwned(e) {
			digest := e.Digest()
			owned[bucketOf(e)] += digest
			if isShared(e) {
				shared[bucketOf(e)] += digest
			}
		}
	}, s.ctx.Err)
}

// ownedBy tests entries, and is quickest on those that come in order.
func ownedBy(among members, owner overlay.Key) func(store.Entry) bool {
	last := freecore.ListID{Rank: 1} // which no entry has
	var isOwned bool
	return func(e store.Entry) bool {
		if id := (freecore.ListID{Kind: e.Kind, Key: e.Key}); id != last {
			last = id
			isOwned = among.owns(owner, e.Key, classOf(e.Kind))
		}
		return isOwned
	}
}

// pull fetches what another server holds of the keys that this one owns.
func (s *Server) pull(now membership, from overlay.Key, received *int) error {
	owned, shared, err := s.digests(now.live.members, now.self, from)
	if err != nil {
		return err
	}
	_, err = call(s.ctx, s.host, now.live.ids[from], request(opPull, func(e *wire.Encoder) {
		now.live.Encode(e)
		owned.Encode(e)
		shared.Encode(e)
	}), func(d *wire.Decoder) (more bool, err error) {
		more = d.Bool()
		list := decodeEntries(d, s.scheme)
		if err := d.Finish(); err != nil {
			return false, err
		}
		*received += len(list)
		return more, s.merge(list)
	})
	return err
}

// servePull answers a pull.
func (s *Server) servePull(stream *p2p.Stream, d *wire.Decoder) error {
	asker := positionOf(stream.Peer())
	among := decodeMembers(d)
	owned := decodeDigests(d)
	shared := decodeDigests(d)
	if err := d.Finish(); err != nil {
		return err
	}
	// From here on this server copies its writes to the asker, so none can fall between.
	if !s.refresh().live.has(asker) {
		return errNotYet
	}
	ours, _, err := s.digests(among, asker, asker)
	if err != nil {
		return err
	}
	var differs [len(ours)]bool
	for bucket, sum := range ours {
		differs[bucket] = sum != 0 && sum != owned[bucket] && sum != shared[bucket]
	}
	var run entries
	send := func(more bool) error {
		list := run
		run = nil
		return reply(stream, "", func(e *wire.Encoder) {
			e.Bool(more)
			list.Encode(e)
		})
	}
	if isWanted := ownedBy(among, asker); slices.Contains(differs[:], true) {
		err = s.store.Each(func(e store.Entry) {
			if differs[bucketOf(e)] && isWanted(e) {
				run = append(run, cloneEntry(e))
			}
		}, func() error { return send(true) })
	}
	if err != nil {
		return err
	}
	return send(false)
}

func cloneEntry(e store.Entry) store.Entry {
	e.Payload = bytes.Clone(e.Payload)
	return e
}

// handOff drops the entries that this server does not own, once their owners have confirmed them.
func (s *Server) handOff(now membership) (dropped int, err error) {
	var run entries
	isOwn := ownedBy(now.live.members, now.self)
	err = s.store.Each(func(e store.Entry) {
		if !isOwn(e) {
			run = append(run, cloneEntry(e))
		}
	}, func() error {
		if len(run) == 0 {
			return nil
		}
		if s.refresh().generation != now.generation {
			return errNotYet
		}
		if err := s.copyTo(s.ctx, now, run); err != nil {
			return err
		}
		slices.Reverse(run)
		_, err := updateEach(s.store, run, (*store.Lists).Drop)
		dropped += len(run)
		run = nil
		return err
	})
	return dropped, err
}

func (s *Server) merge(list entries) error {
	if len(list) == 0 {
		return nil
	}
	slices.SortFunc(list, store.Entry.Compare) // bbolt is quickest in order
	_, err := updateEach(s.store, list, (*store.Lists).Merge)
	return err
}

// replicate returns once all the live owners have the entries on disk. They are already on this
// server's, so an owner that it does not see yet will pull them.
func (s *Server) replicate(list entries) error {
	ctx, cancel := context.WithTimeout(s.ctx, copyTimeout)
	defer cancel()
	for {
		err := s.copyTo(ctx, s.refresh(), list)
		if err == nil {
			return nil
		}
		if p2p.Sleep(ctx, retryPause) != nil {
			return fmt.Errorf("cannot copy to a replica: %w", err)
		}
	}
}

func (s *Server) copyTo(ctx context.Context, now membership, list entries) error {
	shares := map[overlay.Key]entries{}
	for _, e := range list {
		var buffer ownerBuffer
		for _, owner := range now.live.owners(buffer[:0], e.Key, classOf(e.Kind)) {
			if owner != now.self {
				shares[owner] = append(shares[owner], e)
			}
		}
	}
	var group errgroup.Group
	for owner, share := range shares {
		group.Go(func() error {
			for _, run := range batch.ByWeight(share, frameBytes, func(e store.Entry) int { return wire.Size(e) }) {
				noReply := func(*wire.Decoder) (bool, error) { return false, nil }
				_, err := call(ctx, s.host, now.live.ids[owner], request(opCopy, entries(run).Encode), noReply)
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
