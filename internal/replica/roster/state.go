// Package roster is the little that all the servers of an index agree on: who they are, which of
// them hold each shard of the keys, and which batches of changes count.
//
// It holds no document. A State changes only by a Note, and raft gives every server the same notes
// in the same order.
package roster

import (
	"cmp"
	"slices"
)

// MaxServers bounds a roster, which every client reads whole.
const MaxServers = 256

// ID names a server for as long as it keeps its folder.
type ID uint64

// Server is a member of the network.
type Server struct {
	ID ID
	// Address is where it listens, and Locator is how to dial it there.
	Address, Locator string
	// Run is drawn at each start, and Since is the index of the note that admitted that run.
	Run, Since uint64
	// Mark is how far its writes had come when it last vouched for them. A folder with less is an old one.
	Mark   uint64
	IsAway bool
	// IsExcused says that the others have settled without it since it went away.
	IsExcused bool
	// HasImport says that it keeps a store of an earlier format.
	HasImport bool
	// Publisher is the name under which it shares a collection of its own, if it does. No two servers have the same.
	Publisher string
}

// BatchID is the index of the note that began a batch. Batches of one publisher never overlap, so
// this is the order of a document's versions.
type BatchID uint64

// Batch is a publisher's changes that are being written, and do not count yet.
type Batch struct {
	ID        BatchID
	Publisher string
	// Token tells the client that began it from the publisher's others.
	Token uint64
	// Renewed is the index of its client's latest sign of life.
	Renewed uint64
}

// Network tells one history of notes from all others.
type Network struct {
	ID uint64
	// Generation rises when a minority is told to go on alone.
	Generation uint64
}

// State is never changed once it is shared.
type State struct {
	Network Network
	// Index is that of the latest entry of the log, and Epoch that of the latest to change who is present.
	Index, Epoch uint64
	Servers      []Server // by ID

	// holders, by shard, have every entry of every committed batch. wanted is who should. Both are sorted.
	holders, wanted [][]ID
	// lost, by shard, is the index at which its last holder was given up, or 0.
	lost []uint64

	// Open began in this epoch, so they go to the same servers. An earlier batch that is not in Aborted is committed.
	Open    []Batch
	Aborted []BatchID // sorted
	// Commits counts the changes to what a search can find.
	Commits uint64
	// Inherited is how many of them each earlier generation passed on to the next.
	Inherited  []uint64
	IsImported bool
}

// New is the state of a network that has no server yet, and 1<<shardBits shards of each class.
func New(network uint64, shardBits int) *State {
	shards := classes << shardBits
	s := &State{Network: Network{ID: network}, holders: make([][]ID, shards), lost: make([]uint64, shards)}
	s.place()
	return s
}

func (s *State) find(id ID) (at int, found bool) {
	return slices.BinarySearchFunc(s.Servers, id, func(server Server, id ID) int { return cmp.Compare(server.ID, id) })
}

// Server gives the zero value for one that is no member.
func (s *State) Server(id ID) Server {
	if at, found := s.find(id); found {
		return s.Servers[at]
	}
	return Server{}
}

// IsPresent reports whether a server is a member that is not away.
func (s *State) IsPresent(id ID) bool {
	at, found := s.find(id)
	return found && !s.Servers[at].IsAway
}

// Present lists the servers that are not away.
func (s *State) Present() (ids []ID) {
	for _, server := range s.Servers {
		if !server.IsAway {
			ids = append(ids, server.ID)
		}
	}
	return ids
}

// Sharers lists the servers that share, present or away, in the order of their publishers.
func (s *State) Sharers() []Server {
	sharers := slices.DeleteFunc(slices.Clone(s.Servers), func(server Server) bool { return server.Publisher == "" })
	slices.SortFunc(sharers, func(a, b Server) int { return cmp.Compare(a.Publisher, b.Publisher) })
	return sharers
}

// Namesake gives the present server that keeps another from sharing under its name, or the zero value.
func (s *State) Namesake(of Hello) Server {
	for _, other := range s.Servers {
		isAnother := other.ID != of.ID && other.Address != of.Address
		if of.Publisher != "" && other.Publisher == of.Publisher && isAnother && !other.IsAway {
			return other
		}
	}
	return Server{}
}

// OutnumbersAbsent reports whether more servers are present than hold something, and are away unexcused. Only a few
// servers vote, so the smaller side of a partition may have raft's majority. This keeps it from acting as the whole.
func (s *State) OutnumbersAbsent() bool {
	lead := 0
	for _, server := range s.Servers {
		if !server.IsAway {
			lead++
		} else if !server.IsExcused && s.Held(server.ID) > 0 {
			lead--
		}
	}
	return lead > 0
}

// IsImporting reports whether the documents of an earlier format are still to be published.
func (s *State) IsImporting() bool {
	return !s.IsImported && slices.ContainsFunc(s.Servers, func(server Server) bool { return server.HasImport })
}

// OpenBatch gives the zero value if the publisher has none.
func (s *State) OpenBatch(publisher string) Batch {
	if at := slices.IndexFunc(s.Open, func(b Batch) bool { return b.Publisher == publisher }); at >= 0 {
		return s.Open[at]
	}
	return Batch{}
}

func (s *State) findBatch(id BatchID) int {
	return slices.IndexFunc(s.Open, func(b Batch) bool { return b.ID == id })
}

// IsOpen reports whether a batch has begun and not ended.
func (s *State) IsOpen(id BatchID) bool { return s.findBatch(id) >= 0 }

// IsAborted reports whether a batch ended without its commit.
func (s *State) IsAborted(id BatchID) bool {
	_, found := slices.BinarySearch(s.Aborted, id)
	return found
}

// IsVoid reports whether what a batch wrote to a shard will never count.
func (s *State) IsVoid(id BatchID, shard Shard) bool {
	return uint64(id) < s.lost[shard] || s.IsAborted(id)
}

// LastLoss is the index at which some shard was last given up, or 0. What was published before may be partly gone.
func (s *State) LastLoss() uint64 { return slices.Max(s.lost) }

// Overrules reports whether the state is of a later generation than another, and lacks some of its commits.
func (s *State) Overrules(other *State) bool {
	generation := other.Network.Generation
	return generation < s.Network.Generation && other.Commits > s.Inherited[generation]
}

// IsAfter reports whether the state is later than another of the same network.
func (s *State) IsAfter(other *State) bool {
	return cmp.Or(cmp.Compare(s.Network.Generation, other.Network.Generation), cmp.Compare(s.Index, other.Index)) > 0
}
