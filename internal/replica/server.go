package replica

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"gossipdex/internal/replica/consensus"
	"gossipdex/internal/replica/roster"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/wire"
)

// TickInterval is how often a driver calls Server.Tick. Only speed depends on it, and no answer.
const TickInterval = 200 * time.Millisecond

// Port is a server's way to the others. None of its methods may call the server back at once.
type Port interface {
	// Send may lose, repeat or delay a frame for the Receive of whoever is at a locator or address.
	Send(to string, frame []byte)
	// IsSelf reports whether an address has turned out to be this server's own.
	IsSelf(address string) bool
	// Work runs a job outside the server, beside any others, and then calls done as an event.
	Work(job, done func())
}

// Sizes trade the number of messages against their length. Tests make them small.
type Sizes struct {
	ShardBits int // of a network that this server founds
	// Page is about the most that is read of one list or shard for one message, Frame the most
	// that is put in a request or reply, and Batch the most that is committed at once.
	Page, Frame, Batch int
}

// DefaultSizes suit up to roster.MaxServers servers.
var DefaultSizes = Sizes{ShardBits: 8, Page: 256 << 10, Frame: 1 << 20, Batch: 32 << 20}

// Config is what a server is started with.
type Config struct {
	Scheme freecore.Fast
	Sizes
	Disk Disk
	Port Port
	Rand *rand.Rand
	Log  *slog.Logger

	// Address and Locator are as in roster.Server.
	Address, Locator string
	// Join is where the network should be, and Known where else its servers have been.
	Join, Known []string
	// Nodes is about how many servers there are. If above 1, this one founds no network alone.
	Nodes int
	// ForgetAbsent gives up, once, on the servers that do not answer at the start.
	ForgetAbsent bool
	HasImport    bool
	Sharing
}

// Server is the state machine of one server. Its events are Tick, Receive and Answer, which must not overlap.
type Server struct {
	Config
	now int // in ticks
	// fatal ends the server.
	fatal error
	// contacts are the addresses from which others have called while this server was in no network.
	contacts []string
	// These keep it from founding a network. What it was only told it does not pass on, or that could outlive its source.
	knowsOfNetwork, wasToldOfNetwork bool
	// left is a blank network that it has given up for another.
	left uint64
	// shareJobs owe nothing to the disk, so they go on whatever becomes of that.
	shareJobs    []*shareJob
	finishedJobs uint64
	life
}

// life is all that a server forgets when it starts again from its disk.
type life struct {
	born int
	id   roster.ID
	run  uint64
	// mark rises with each write of entries, and is on the disk.
	mark uint64

	network roster.Network   // zero until it founds or joins one
	group   *consensus.Group // likewise nil
	// state is nil until the log has come. staged is what the log has built, and may not be saved yet.
	state, staged *roster.State
	waiting       []*waiter

	// trouble has made the server step back, since troubled.
	trouble  error
	troubled int

	membership
	leading
	shards  []shardState // nil until it is first admitted
	copying copying
	sweeper sweeper
}

// NewServer starts from whatever the disk holds.
func NewServer(c Config) *Server {
	s := &Server{Config: c, knowsOfNetwork: c.Disk.HasSetAside()}
	s.boot()
	return s
}

func (s *Server) boot() {
	for _, w := range s.waiting {
		w.reply(refusal(errStarting))
	}
	s.life = life{born: s.now, id: roster.ID(s.Rand.Uint64() | 1), run: s.Rand.Uint64(), membership: newMembership()}
	if err := s.load(); err != nil {
		s.fail(err)
	}
	s.state = s.staged
}

// Err is why the server can do no more, or nil.
func (s *Server) Err() error { return s.fatal }

// State is the latest that the server knows, or nil.
func (s *Server) State() *roster.State { return s.state }

// ID is new whenever the server starts with an empty store.
func (s *Server) ID() roster.ID { return s.id }

// IsAdmitted reports whether the roster has this run of the server as present. Only then has its folder been checked.
func (s *Server) IsAdmitted() bool { return s.trouble == nil && s.isAdmittedBy(s.state) }

func (s *Server) isAdmittedBy(state *roster.State) bool {
	return state != nil && state.IsPresent(s.id) && state.Server(s.id).Run == s.run
}

// isListedIn reports whether a state has admitted this run, and under the name that it shares by.
func (s *Server) isListedIn(state *roster.State) bool {
	return s.isAdmittedBy(state) && state.Server(s.id).Publisher == s.Publisher
}

// Tick is the passing of one TickInterval.
func (s *Server) Tick() {
	s.now++
	s.tickShareJobs()
	if s.trouble != nil {
		s.tickInTrouble()
		return
	}
	s.keepMembership()
	if s.group != nil {
		s.group.Tick()
	}
	for _, duty := range []func(){s.lead, s.keepCopying, s.sweep, s.logSettled} {
		if s.IsAdmitted() {
			duty()
		}
	}
	s.flush()
}

// Receive takes a frame that another server sent.
func (s *Server) Receive(frame []byte) {
	from, body, err := decodeMessage(frame)
	if err != nil {
		s.Log.Warn("dropped a message", "cause", err)
		return
	}
	if from.id == s.id {
		return
	}
	s.meet(from)
	switch body := body.(type) {
	case greeting:
		s.greeted(from, body)
	case welcome:
		s.welcomed(from, body)
	case internal:
		if from.network != s.network || s.isUnfit() {
			s.send(from.locator, s.greeting())
		} else if s.trouble == nil {
			body.deliver(s, from)
		}
	}
	s.flush()
}

// flush ends each event: raft does its work, and the server acts on the state that comes of it.
func (s *Server) flush() {
	for s.group != nil && s.trouble == nil {
		if err := s.group.Flush(); err != nil {
			s.fail(err)
		} else if s.staged == s.state {
			break
		} else {
			s.adopt(s.staged)
		}
	}
	s.answerWaiting()
}

func (s *Server) adopt(state *roster.State) {
	old := s.state
	s.state = state
	if loss := state.LastLoss(); loss != 0 && (old == nil || loss != old.LastLoss()) {
		s.Log.Warn("some documents were lost with the forgotten servers; have each publisher publish again")
	}
	if s.checkFolderAgainst(state) {
		s.arrangeShards(old)
	}
}

// checkFolderAgainst reports whether a state still has a place for this server's folder, and gives the folder up if not.
func (s *Server) checkFolderAgainst(state *roster.State) bool {
	switch listed := state.Server(s.id); {
	case listed.ID == 0 && s.state != nil && state.Overrules(s.state):
		s.fatal = errOverruled
		s.trouble = errOverruled
	case listed.ID == 0:
		s.rejoinEmpty(errors.New("the network has forgotten this server"))
	case listed.Mark > s.mark:
		s.fail(fmt.Errorf("%w: it lacks writes that this server acknowledged", errOldCopy))
	default:
		return true
	}
	return false
}

const lastResort = " (only if they are lost for good, --forget-absent gives up what they alone had)"

func (s *Server) logSettled() {
	state := s.state
	if s.settled == state.Epoch || s.group.Leader() == 0 || !s.isListedIn(state) {
		return
	}
	if unreachable := state.Unreachable(); unreachable > 0 && s.warned != state.Epoch {
		s.warned = state.Epoch
		s.Log.Warn("absent servers hold all replicas of some lists; start them again"+lastResort, "shards", unreachable)
	}
	if !state.IsSettled() || state.IsImporting() || !s.group.IsSeated(s.members()) {
		return
	}
	s.settled = state.Epoch
	present := len(state.Present())
	s.Log.Info("settled", "servers", present, "away", len(state.Servers)-present)
	// What was set aside is of no more use once a network that has lost nothing is whole without it.
	if state.Commits > 0 && state.LastLoss() == 0 && state.Network.Generation == 0 {
		if err := s.Disk.DropSetAside(); err != nil {
			s.Log.Warn("cannot delete the store that was set aside", "cause", err)
		}
	}
}

func (s *Server) send(to string, body wire.Message) {
	if to != "" {
		s.Port.Send(to, encodeMessage(sender{s.id, s.Locator, s.network}, body))
	}
}
