package replica

import (
	"slices"

	"gossipdex/internal/replica/consensus"
	"gossipdex/internal/replica/roster"
)

const (
	// awayTicks of silence make a server away.
	awayTicks = 20
	// abandonedTicks end a batch whose client has gone, if no other run of its publisher does so first.
	abandonedTicks = 3000
)

// leading is what only the leader keeps: when it last had a sign of life from each server and batch.
type leading struct {
	servers map[roster.ID]sign
	batches map[roster.Batch]int
}

type sign struct {
	since uint64 // of the run that gave it
	at    int
}

func (s *Server) heardInRaft(id roster.ID) {
	if last, isWatched := s.servers[id]; isWatched {
		s.servers[id] = sign{last.since, s.now}
	}
}

func (s *Server) members() (m consensus.Members) {
	for _, server := range s.state.Servers {
		if server.IsAway {
			m.Away = append(m.Away, uint64(server.ID))
		} else {
			m.Present = append(m.Present, uint64(server.ID))
		}
	}
	return m
}

func (s *Server) lead() {
	if !s.group.IsLeader() {
		s.leading = leading{}
		return
	}
	s.watchServers()
	s.watchBatches()
	if s.now%awayTicks == 0 {
		s.forgetReplaced()
	}
	s.group.Seat(s.members())
}

func (s *Server) watchServers() {
	signs := make(map[roster.ID]sign, len(s.state.Servers))
	for _, server := range s.state.Servers {
		if server.IsAway || server.ID == s.id {
			continue
		}
		last := s.servers[server.ID]
		if last.since != server.Since {
			last = sign{server.Since, s.now}
		}
		if silence := s.now - last.at; silence >= awayTicks && (silence-awayTicks)%greetTicks == 0 {
			s.propose(0, roster.Away{ID: server.ID, Since: server.Since})
		}
		signs[server.ID] = last
	}
	s.servers = signs
}

func (s *Server) watchBatches() {
	seen := make(map[roster.Batch]int, len(s.state.Open))
	for _, batch := range s.state.Open {
		at, isKnown := s.batches[batch]
		if !isKnown {
			at = s.now
		}
		if s.now-at >= abandonedTicks {
			s.propose(0, roster.Abort{Batch: batch.ID, Renewed: batch.Renewed})
		}
		seen[batch] = at
	}
	s.batches = seen
}

// forgetReplaced strikes off a server that nothing needs, if another is at its address or needs its place.
// Any other stays listed, and the leader keeps calling it: that heals a partition, and tells a server
// that was wiped that it has a network. A sharer is needed for as long as it has its name.
func (s *Server) forgetReplaced() {
	all := s.state.Servers
	for _, gone := range all {
		if !gone.IsAway || gone.Publisher != "" || s.group.IsVoter(uint64(gone.ID)) {
			continue
		}
		isReplaced := slices.ContainsFunc(all, func(other roster.Server) bool { return !other.IsAway && other.Address == gone.Address })
		if (isReplaced || len(all) == roster.MaxServers) && s.state.IsSettled() {
			s.propose(0, roster.Forget{Epoch: s.state.Epoch, Servers: []roster.ID{gone.ID}})
			return
		}
	}
}
