package index

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"gossipdex/internal/p2p"
	"gossipdex/pkg/wire"
)

const (
	retryPause = 50 * time.Millisecond
	// debounce is how long the live servers must stay the same before data is moved for them. A server that
	// starts waits up to startGrace for its roster, lest it answer from a stale store.
	debounce, startGrace = 300 * time.Millisecond, 4 * time.Second
	// antiEntropyInterval is how often replicas are compared when nothing has changed.
	antiEntropyInterval = 10 * time.Minute
	// maxStatusPause bounds the pause between asking the others whether they have caught up.
	maxStatusPause = 10 * time.Second
)

// errNotYet is a failure that time will mend.
var errNotYet = errors.New("not ready")

var errLosses = errors.New("servers left at once, and may hold all replicas of some lists; start them again, or one of the rest with --forget-absent")

// Run repairs and hands over as servers come and go, until Close.
func (s *Server) Run() error {
	started, addresses := time.Now(), s.host.Known
	var changed time.Time
	var work repair
	for generation := 0; p2p.Sleep(s.ctx, retryPause) == nil; {
		if err := s.host.Shunned(); err != nil {
			return err
		}
		if known := s.host.Addresses(); !slices.Equal(known, addresses) {
			if err := s.store.SetMeta(addressesKey, known); err != nil && s.ctx.Err() == nil {
				return err
			}
			addresses = known
		}
		now := s.refresh()
		if len(now.live.members) > p2p.MaxPeers && !now.roster.Members.has(now.self) {
			return fmt.Errorf("the network already has %d servers, which is the limit", p2p.MaxPeers)
		}
		if now.generation != generation {
			generation = now.generation
			changed = time.Now()
			work = repair{}
		}
		isJoining := len(now.roster.Members) == 0 && len(now.live.members) == 1 && s.host.IsGuest()
		isEarly := (now.absent() > 0 || len(now.live.members) < s.Nodes) && time.Since(started) < startGrace
		if isJoining || isEarly || time.Since(changed) < debounce || time.Now().Before(work.due) {
			continue
		}
		err := s.repairOnce(now, &work)
		if err == nil {
			work = repair{due: time.Now().Add(antiEntropyInterval)}
			continue
		}
		work.pause = min(max(retryPause, work.pause*3/2), maxStatusPause)
		work.due = time.Now().Add(work.pause)
		isStuck := work.pause == maxStatusPause || errors.Is(err, errLosses)
		if isStuck && err.Error() != work.lastWarning && s.ctx.Err() == nil {
			work.lastWarning = err.Error()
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
	due             time.Time // of the next try
	pause           time.Duration
	lastWarning     string
}

func (s *Server) repairOnce(now membership, work *repair) error {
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
	latest := s.updateMembership(func(latest *membership) {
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
		return fmt.Errorf("%d %w", latest.absent(), errLosses)
	case !allCaughtUp:
		return fmt.Errorf("%w: other servers have not caught up", errNotYet)
	case !slices.Equal(latest.roster.Members, now.live.members):
		if err := s.adopt(roster{latest.roster.Epoch + 1, now.live.members}); err != nil {
			return err
		}
	}
	s.ForgetAbsent = false
	dropped, err := s.handOff(now)
	if err == nil {
		s.log.Info("settled", "servers", len(now.live.members), "entries_handed_over", dropped)
	}
	return err
}

func (s *Server) adopt(other roster) error {
	held := s.refresh().roster // only Run changes it
	merged := held.merged(other)
	if merged.Epoch == held.Epoch && slices.Equal(merged.Members, held.Members) {
		return nil
	}
	if err := s.store.SetMeta(rosterKey, merged); err != nil {
		return err
	}
	s.updateMembership(func(now *membership) { now.roster = merged })
	return nil
}

func (s *Server) serveStatus(stream *p2p.Stream) error {
	now := s.refresh()
	return reply(stream, "", func(e *wire.Encoder) {
		e.Uint(now.roster.Epoch)
		now.roster.Members.Encode(e)
		e.Uint(now.pulled.digest())
	})
}

// compareRosters takes on the latest roster, and reports whether all others have pulled from the same live servers.
func (s *Server) compareRosters(now membership) (allCaughtUp bool, err error) {
	allCaughtUp = true
	for position, id := range now.live.ids {
		if position == now.self {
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
