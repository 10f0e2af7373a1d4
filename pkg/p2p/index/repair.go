package index

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/p2p"
	"gossipdex/pkg/p2p/store"
	"gossipdex/pkg/wire"
)

const (
	retryPause = 50 * time.Millisecond
	// calm is how long the live servers must stay the same before data is moved for them. A server that
	// starts waits up to startGrace for its roster, lest it answer from a stale store.
	calm, startGrace = 300 * time.Millisecond, 4 * time.Second
	// reviewInterval is how often replicas are compared when nothing has changed.
	reviewInterval = 10 * time.Minute
	// lastStatusPause bounds the pause between asking the others whether they have caught up.
	lastStatusPause = 10 * time.Second
)

// errNotYet is a failure that time will mend.
var errNotYet = errors.New("not ready")

// Run repairs and hands over as servers come and go, until Close.
func (s *Server) Run() error {
	started, addresses := time.Now(), s.host.Known
	var changed, due time.Time
	var work repair
	for generation := 0; p2p.Sleep(s.ctx, retryPause) == nil; {
		if err := s.host.Shunned(); err != nil {
			return err
		}
		if known := s.host.Addresses(); !slices.Equal(known, addresses) {
			if err := s.store.Note(addressesNote, known); err != nil && s.ctx.Err() == nil {
				return err
			}
			addresses = known
		}
		now := s.look()
		if now.generation != generation {
			generation, changed, due, work = now.generation, time.Now(), time.Time{}, repair{}
		}
		isUninvited := len(now.roster.Members) == 0 && len(now.live.members) == 1 && s.host.IsGuest()
		if isUninvited || time.Since(changed) < calm || now.absent() > 0 && time.Since(started) < startGrace || time.Now().Before(due) {
			continue
		}
		err := s.mend(now, &work)
		if work.pause = min(max(retryPause, work.pause*3/2), lastStatusPause); err == nil {
			work, due = repair{}, time.Now().Add(reviewInterval)
			continue
		}
		if due = time.Now().Add(work.pause); work.pause == lastStatusPause && err.Error() != work.told && s.ctx.Err() == nil {
			work.told = err.Error()
			s.log.Warn("the repair is held up", "cause", err)
		}
	}
	return nil
}

// repair is how far the work for one set of live servers has come.
type repair struct {
	// pulls counts the servers that were pulled from, and received their entries.
	pulls, received int
	isCaughtUp      bool
	pause           time.Duration
	told            string
}

func (s *Server) mend(now standing, work *repair) error {
	for ; work.pulls < len(now.live.members); work.pulls++ {
		if from := now.live.members[work.pulls]; from != now.self {
			if err := s.pull(now, from, &work.received); err != nil {
				return err
			}
		}
	}
	allCaughtUp, err := s.compareRosters(now)
	if err != nil {
		return err
	}
	latest := s.amend(func(latest *standing) {
		if latest.generation == now.generation {
			latest.pulled, latest.seen = now.live.members, now.live.members
		}
	})
	if latest.generation != now.generation {
		return errNotYet
	}
	if !work.isCaughtUp {
		work.isCaughtUp = true
		s.log.Info("caught up", "servers", len(now.live.members), "absent", latest.absent(), "entries_received", work.received)
	}
	switch {
	case latest.absent() >= Replicas && !s.ForgetAbsent:
		return fmt.Errorf("%d servers left at once, and may hold all replicas of some lists; start them again, or one of the rest with --forget-absent", latest.absent())
	case !allCaughtUp:
		return fmt.Errorf("%w: other servers have not caught up", errNotYet)
	case !slices.Equal(latest.roster.Members, now.live.members):
		if err := s.adopt(roster{latest.roster.Epoch + 1, now.live.members}); err != nil {
			return err
		}
	}
	s.ForgetAbsent = false
	dropped, err := s.handOver(now)
	if err == nil {
		s.log.Info("settled", "servers", len(now.live.members), "entries_handed_over", dropped)
	}
	return err
}

func (s *Server) adopt(other roster) error {
	held := s.look().roster // only Run changes it
	merged := held.merged(other)
	if merged.Epoch == held.Epoch && slices.Equal(merged.Members, held.Members) {
		return nil
	}
	if err := s.store.Note(rosterNote, merged); err != nil {
		return err
	}
	s.amend(func(now *standing) { now.roster = merged })
	return nil
}

func (s *Server) tellStatus(stream *p2p.Stream) error {
	now := s.look()
	return reply(stream, "", func(e *wire.Encoder) {
		e.Uint(now.roster.Epoch)
		now.roster.Members.Encode(e)
		e.Uint(now.pulled.digest())
	})
}

// compareRosters takes on the latest roster, and reports whether all others have pulled from the same live servers.
func (s *Server) compareRosters(now standing) (allCaughtUp bool, err error) {
	allCaughtUp = true
	for place, id := range now.live.ids {
		if place == now.self {
			continue
		}
		var theirs roster
		_, err := call(s.ctx, s.host, id, request(opStatus, noBody), func(d *wire.Decoder) (bool, error) {
			theirs = roster{d.Uint(), decodeMembers(d)}
			allCaughtUp = d.Uint() == now.live.digest() && allCaughtUp
			return false, nil
		})
		if err == nil {
			err = s.adopt(theirs)
		}
		if err != nil {
			return false, err
		}
	}
	return allCaughtUp, nil
}

// Replicas are compared sector by sector of the keys, and only the sectors that differ are sent.
const sectorBits = 10

type digests [1 << sectorBits]uint64

func sectorOf(key overlay.Key) int { return int(key >> (64 - sectorBits)) }

// digests covers the entries that all of some servers own.
func (s *Server) digests(among members, owners ...overlay.Key) (*digests, error) {
	sums, isWanted := new(digests), ownedBy(among, owners...)
	return sums, s.store.Each(func(e store.Entry) {
		if isWanted(e) {
			sums[sectorOf(e.Key)] += e.Digest()
		}
	}, s.ctx.Err)
}

// ownedBy tests entries, and is quickest on those that come in order.
func ownedBy(among members, owners ...overlay.Key) func(store.Entry) bool {
	var last freecore.Slot
	var isKnown, isOwned bool
	return func(e store.Entry) bool {
		if slot := (freecore.Slot{Kind: e.Kind, Key: e.Key}); !isKnown || slot != last {
			last, isKnown = slot, true
			isOwned = !slices.ContainsFunc(owners, func(owner overlay.Key) bool { return !among.owns(owner, e.Key, isPrecious(e.Kind)) })
		}
		return isOwned
	}
}

// pull fetches what another server holds of the keys that this one owns.
func (s *Server) pull(now standing, from overlay.Key, received *int) error {
	shared, err := s.digests(now.live.members, now.self, from)
	if err != nil {
		return err
	}
	_, err = call(s.ctx, s.host, now.live.ids[from], request(opPull, func(e *wire.Encoder) {
		now.live.Encode(e)
		for _, sum := range shared {
			e.Uint(sum)
		}
	}), func(d *wire.Decoder) (more bool, err error) {
		more, list := d.Bool(), decodeEntries(d, s.scheme)
		if err := d.Finish(); err != nil {
			return false, err
		}
		*received += len(list)
		return more, s.merge(list)
	})
	return err
}

// supply answers a pull.
func (s *Server) supply(stream *p2p.Stream, d *wire.Decoder) error {
	among, asker, theirs := decodeMembers(d), placeOf(stream.Peer()), new(digests)
	for i := range theirs {
		theirs[i] = d.Uint()
	}
	if err := d.Finish(); err != nil {
		return err
	}
	// From here on this server copies its writes to the asker, so none can fall between.
	if !s.look().live.has(asker) {
		return errNotYet
	}
	ours, err := s.digests(among, asker)
	if err != nil {
		return err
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
	if isWanted := ownedBy(among, asker); *ours != *theirs {
		err = s.store.Each(func(e store.Entry) {
			if sector := sectorOf(e.Key); ours[sector] != theirs[sector] && isWanted(e) {
				run = append(run, kept(e))
			}
		}, func() error { return send(true) })
	}
	if err != nil {
		return err
	}
	return send(false)
}

func kept(e store.Entry) store.Entry {
	e.Payload = bytes.Clone(e.Payload)
	return e
}

// handOver drops the entries that this server does not own, once their owners have confirmed them.
func (s *Server) handOver(now standing) (dropped int, err error) {
	var run entries
	isOwn := ownedBy(now.live.members, now.self)
	err = s.store.Each(func(e store.Entry) {
		if !isOwn(e) {
			run = append(run, kept(e))
		}
	}, func() error {
		if len(run) == 0 {
			return nil
		}
		if s.look().generation != now.generation {
			return errNotYet
		}
		if err := s.copyTo(s.ctx, now, run); err != nil {
			return err
		}
		_, err := s.store.Update(func(lists *store.Lists) (err error) {
			for i := len(run) - 1; i >= 0 && err == nil; i-- {
				err = lists.Drop(run[i])
			}
			return err
		})
		dropped, run = dropped+len(run), nil
		return err
	})
	return dropped, err
}
