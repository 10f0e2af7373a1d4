package index

import (
	"slices"

	"gossipdex/pkg/freecore/overlay"
)

// roster is the servers among which every list was last known to be fully placed. All keep it on disk.
type roster struct {
	Epoch   uint64  `json:"epoch"`
	Members members `json:"members"`
}

func (r roster) merged(other roster) roster {
	switch {
	case other.Epoch > r.Epoch:
		return other
	case other.Epoch == r.Epoch:
		r.Members = r.Members.union(other.Members)
	}
	return r
}

// membership is what a server knows of the others, and so which keys it can answer for.
type membership struct {
	self overlay.Key
	// live includes self. Its changes are counted by generation.
	live       view
	generation int
	// pulled is the live servers of the last time that it caught up, or nil if that no longer counts.
	pulled members
	// seen is all that were live since then. An owner among these has missed no write.
	seen   members
	roster roster
}

// withLive is the membership once the live servers are these.
func (s membership) withLive(live view) membership {
	if slices.Equal(live.members, s.live.members) {
		return s
	}
	// A server that was cut off with a few may have missed the writes of the many.
	wasCutOff := 2*len(s.live.members) <= max(2, len(s.roster.Members))
	if wasCutOff && live.missingFrom(s.live.members) > 0 {
		s.pulled = nil
	}
	s.live = live
	s.seen = s.seen.union(live.members)
	s.generation++
	return s
}

// absent counts the roster's servers that are not live.
func (s membership) absent() int { return s.roster.Members.missingFrom(s.live.members) }

// hasQuorum is false on the small side of a partition.
func (s membership) hasQuorum() bool {
	return s.absent() < Replicas || 2*s.absent() < len(s.roster.Members)
}

// coverage is what a server says of its answer for a key.
type coverage uint8

const (
	// notReady comes without an answer: another owner must be asked, or this one later.
	notReady coverage = iota
	// partial is an answer that may lack what servers out of reach hold.
	partial
	complete
)

func (s membership) coverageOf(key overlay.Key, class overlay.Class) coverage {
	if s.pulled == nil || !s.seen.owns(s.self, key, class) {
		return notReady
	}
	var buffer ownerBuffer
	earlier := s.roster.Members.owners(buffer[:0], key, class)
	if len(earlier) > 0 && !slices.ContainsFunc(earlier, s.pulled.has) {
		return partial
	}
	return complete
}
