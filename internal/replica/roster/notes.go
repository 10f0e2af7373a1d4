package roster

import (
	"errors"
	"slices"

	"gossipdex/pkg/wire"
)

// Note is an entry of the log. It may come late or twice, so it names the state that it was meant
// for, and does nothing to any other.
type Note interface {
	wire.Message
	apply(*State)
}

// After is the state once the log has a note at an index. The note is nil for raft's own entries.
func (s *State) After(index uint64, note Note) *State {
	next := *s
	next.Index = index
	if note == nil {
		return &next
	}
	next.Servers = slices.Clone(s.Servers)
	next.holders = slices.Clone(s.holders)
	next.Open = slices.Clone(s.Open)
	note.apply(&next)
	return &next
}

// Hello admits a server that is new, has started again or is back in reach. Its Since is the
// roster's, or 0, and its Mark is its folder's. It takes its publisher's name from any server that is away.
type Hello Server

func (n Hello) apply(s *State) {
	known := s.Server(n.ID)
	if n.Since != known.Since || n.Mark < known.Mark {
		return
	}
	admitted := Server(n)
	admitted.Since = s.Index
	admitted.Mark = known.Mark
	if s.Namesake(n).ID != 0 {
		admitted.Publisher = ""
	}
	switch at, found := s.find(n.ID); {
	case found:
		s.Servers[at] = admitted
	case len(s.Servers) < MaxServers:
		s.Servers = slices.Insert(s.Servers, at, admitted)
	default:
		return
	}
	for i, other := range s.Servers {
		if other.Address == n.Address && other.ID != n.ID { // it cannot be there too
			s.Servers[i].IsAway = true
		}
		if other.Publisher == admitted.Publisher && other.ID != n.ID {
			s.Servers[i].Publisher = ""
		}
	}
	s.startEpoch()
}

// Away says that a server has fallen silent. It stays a holder until a batch commits without it.
type Away struct {
	ID    ID
	Since uint64
}

func (n Away) apply(s *State) {
	if at, found := s.find(n.ID); found && s.Servers[at].Since == n.Since && !s.Servers[at].IsAway {
		s.Servers[at].IsAway = true
		s.startEpoch()
	}
}

// startEpoch aborts the open batches, as they were sent to the servers of the last one.
func (s *State) startEpoch() {
	s.Epoch = s.Index
	for len(s.Open) > 0 {
		s.abort(0)
	}
	s.place()
	s.release()
}

func (s *State) abort(at int) {
	s.Aborted = slices.Concat(s.Aborted, []BatchID{s.Open[at].ID})
	slices.Sort(s.Aborted)
	s.Open = slices.Delete(s.Open, at, at+1)
}

// Forget takes servers off the roster, and gives up the shards that only they held.
type Forget struct {
	Epoch   uint64
	Servers []ID
}

func (n Forget) apply(s *State) {
	if n.Epoch != s.Epoch {
		return
	}
	isForgotten := func(id ID) bool { return slices.Contains(n.Servers, id) }
	s.Servers = slices.DeleteFunc(s.Servers, func(server Server) bool { return isForgotten(server.ID) })
	s.strike(isForgotten)
	s.startEpoch()
	s.lost = slices.Clone(s.lost)
	for shard, holders := range s.holders {
		if len(holders) == 0 {
			s.holders[shard] = s.wanted[shard]
			s.lost[shard] = s.Index
			s.Commits++
		}
	}
}

// Copied makes a server the holder of some shards. It has had all the batches of the epoch itself.
type Copied struct {
	Epoch uint64
	Receipt
	Shards []Shard
}

// Receipt is a server's word that its disk has some writes.
type Receipt struct {
	Server ID
	Mark   uint64
}

func (n Copied) apply(s *State) {
	if n.Epoch != s.Epoch {
		return
	}
	for _, shard := range n.Shards {
		if shard < s.Shards() && s.Lacks(n.Server, shard) {
			s.holders[shard] = union(s.holders[shard], []ID{n.Server})
		}
	}
	s.take(n.Receipt)
	s.release()
}

func (s *State) take(receipt Receipt) {
	if at, found := s.find(receipt.Server); found {
		s.Servers[at].Mark = max(s.Servers[at].Mark, receipt.Mark)
	}
}

// Begin opens a batch, unless the publisher has one or the network can take no change.
type Begin struct {
	Publisher string
	Token     uint64
	IsImport  bool
}

// Why a batch cannot begin.
var (
	ErrOutOfReach = errors.New("too many servers are out of reach")
	ErrCopying    = errors.New("the servers are still copying what an absent one held")
	ErrImporting  = errors.New("the servers have not yet imported their folders of an earlier release")
	ErrImported   = errors.New("the import is over")
	ErrBusy       = errors.New("another run is publishing under this name")
)

// Obstacle is why the batch would not begin in a state, or nil.
func (n Begin) Obstacle(s *State) error {
	switch {
	case !s.OutnumbersAbsent() || s.Unreachable() > 0:
		return ErrOutOfReach
	case s.Thin() > 0:
		return ErrCopying
	case s.IsImporting() && !n.IsImport:
		return ErrImporting
	case !s.IsImporting() && n.IsImport:
		return ErrImported
	case s.OpenBatch(n.Publisher).ID != 0:
		return ErrBusy
	}
	return nil
}

func (n Begin) apply(s *State) {
	if n.Obstacle(s) == nil {
		s.begin(n.Publisher, n.Token)
	}
}

func (s *State) begin(publisher string, token uint64) {
	s.Open = append(s.Open, Batch{ID: BatchID(s.Index), Publisher: publisher, Token: token, Renewed: s.Index})
}

// Renew shows that a batch's client lives.
type Renew struct{ Batch BatchID }

func (n Renew) apply(s *State) {
	if at := s.findBatch(n.Batch); at >= 0 {
		s.Open[at].Renewed = s.Index
	}
}

// Abort ends a batch, unless it has been renewed since.
type Abort struct {
	Batch   BatchID
	Renewed uint64
}

func (n Abort) apply(s *State) {
	if at := s.findBatch(n.Batch); at >= 0 && s.Open[at].Renewed <= n.Renewed {
		s.abort(at)
	}
}

// Commit makes a batch count, once all its Writers have it. One without receipts wrote nothing.
type Commit struct {
	Batch    BatchID
	Receipts []Receipt
	// NextToken, if not 0, begins the publisher's next batch at once, so that no other run comes between.
	NextToken uint64
}

func (n Commit) apply(s *State) {
	at := s.findBatch(n.Batch)
	if at < 0 {
		return
	}
	if n.NextToken != 0 {
		s.begin(s.Open[at].Publisher, n.NextToken)
	}
	s.Open = slices.Delete(s.Open, at, at+1)
	if len(n.Receipts) == 0 {
		return
	}
	s.Commits++
	s.strike(func(id ID) bool { return !s.IsPresent(id) })
	for _, receipt := range n.Receipts {
		s.take(receipt)
	}
}

// Imported says that the documents of the earlier format are all published.
type Imported struct{}

func (Imported) apply(s *State) { s.IsImported = true }

// Seceded is the first state of a new generation, in which one server goes on without a majority.
// It forgets the absent, and the rest must say hello again.
func (s *State) Seceded(self Hello, absent []ID) *State {
	next := s
	note := func(n Note) { next = next.After(next.Index+1, n) }
	note(self)
	for _, server := range s.Servers {
		if server.ID != self.ID {
			note(Away{server.ID, server.Since})
		}
	}
	note(Forget{next.Epoch, absent})
	next.Network.Generation++
	next.Inherited = slices.Concat(s.Inherited, []uint64{s.Commits})
	return next
}
