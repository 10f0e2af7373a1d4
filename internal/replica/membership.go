package replica

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/replica/consensus"
	"gossipdex/internal/replica/roster"
	"gossipdex/pkg/wire"
)

// A server that has no leader greets whoever may lead it to one. A member's welcome has the roster,
// from which the server learns whether its folder is still good, and what hello would admit it.

const (
	greetTicks, knockTicks = 3, 5
	// locatorTicks is how long the locator on a server's own frames counts for more than the roster's.
	locatorTicks = 25
)

type membership struct {
	heard map[roster.ID]contact
	// founder is the best that a server in no network knows of.
	founder   founder
	outranked int // the last tick at which it could not found
	// answers is the state of each member that has welcomed a server that is to forget the absent.
	answers map[roster.ID]*roster.State
	// nextHello is the tick from which another may go, and led the last at which it knew of a leader.
	nextHello, led int
	// settled and warned are the epochs of which that was last logged.
	settled, warned uint64
	isStranded      bool
	rival           roster.Network
	// told is the state in the last welcome that it followed.
	told *roster.State
	// namesake has this server's publisher on the roster, and is being asked whether it still runs.
	namesake roster.Server
}

type contact struct {
	sender
	at        int
	isHearsay bool
}

func newMembership() membership {
	return membership{heard: map[roster.ID]contact{}, answers: map[roster.ID]*roster.State{}}
}

func (s *Server) meet(from sender) {
	s.heard[from.id] = contact{sender: from, at: s.now}
	if s.state != nil && s.trouble == nil {
		return
	}
	s.knowsOfNetwork = s.knowsOfNetwork || from.network.ID != 0
	s.addContact(from.locator)
}

func (s *Server) addContact(locator string) {
	if !slices.Contains(s.contacts, locator) {
		s.contacts = append(s.contacts[max(0, len(s.contacts)-roster.MaxServers):], locator)
	}
}

func (s *Server) locatorOf(id roster.ID) string {
	if c, isHeard := s.heard[id]; isHeard || s.staged == nil {
		return c.locator
	}
	return s.staged.Server(id).Locator
}

func (s *Server) keepMembership() {
	maps.DeleteFunc(s.heard, func(_ roster.ID, c contact) bool { return s.now-c.at > locatorTicks })
	if s.network.ID == 0 {
		s.considerFounding()
	}
	if s.ForgetAbsent {
		s.forgetAbsent()
	}
	hasLeader := s.state != nil && s.group.Leader() != 0
	if hasLeader {
		s.led = s.now
	}
	s.logMajority(hasLeader)
	switch age := s.now - s.born; {
	case !hasLeader && age%greetTicks == 1:
		s.greetAround()
	case hasLeader && !s.isListedIn(s.state):
		s.sayHello(s.state, func(hello roster.Note) { s.propose(0, hello) })
	case hasLeader && age%knockTicks == 0:
		// An empty server there would otherwise found a network of its own.
		s.sendAll(s.Join, knock{})
	}
}

func (s *Server) logMajority(hasLeader bool) {
	isStranded := !hasLeader && (s.group != nil && s.group.Leaderless() > cutOffTicks || s.awaitsNetwork() && s.now-s.born > cutOffTicks)
	if isStranded && !s.isStranded {
		s.Log.Warn("no majority of the servers is in reach; start them again"+lastResort, "voters", s.voterAddresses())
		s.settled = 0
	}
	s.isStranded = isStranded
}

func (s *Server) voters() (locators []string) {
	if s.group == nil {
		return nil
	}
	for _, id := range s.group.Voters() {
		if roster.ID(id) != s.id {
			locators = append(locators, s.locatorOf(roster.ID(id)))
		}
	}
	return locators
}

func (s *Server) voterAddresses() []string {
	if s.state == nil {
		return nil
	}
	return batch.Map(s.group.Voters(), func(id uint64) string { return s.state.Server(roster.ID(id)).Address })
}

func (s *Server) greetAround() {
	if s.state == nil {
		s.greetAll(slices.Concat(s.Join, s.Known, s.contacts))
		return
	}
	// The voters that it knows may all have left since.
	other := s.state.Servers[s.Rand.IntN(len(s.state.Servers))]
	s.greetAll(slices.Concat(s.Join, s.voters(), []string{s.locatorOf(other.ID)}))
}

func (s *Server) greetAll(addresses []string) { s.sendAll(addresses, s.greeting()) }

func (s *Server) sendAll(addresses []string, body wire.Message) {
	for _, to := range slices.Compact(slices.Sorted(slices.Values(addresses))) {
		if to != s.Locator && !s.Port.IsSelf(to) {
			s.send(to, body)
		}
	}
}

func (s *Server) greeting() greeting {
	m := greeting{position: s.position(), founder: s.founder.seenAt(s.now), isForgetting: s.ForgetAbsent}
	m.knowsOfNetwork = s.knowsOfNetwork || s.isUnfit()
	for _, id := range slices.Sorted(maps.Keys(s.heard)) {
		c := s.heard[id]
		if !c.isHearsay && c.network.ID != 0 && (s.state == nil || s.state.Server(id).Locator != c.locator) {
			m.moved = append(m.moved, c.sender)
		}
	}
	return m
}

// position is told even with a full disk, as this log may be the only one to show up an old folder.
func (s *Server) position() consensus.Position {
	if s.group == nil || s.isUnfit() {
		return consensus.Position{}
	}
	return s.group.Position()
}

func (s *Server) greeted(from sender, m greeting) {
	for _, other := range m.moved {
		if _, isHeard := s.heard[other.id]; !isHeard {
			s.heard[other.id] = contact{other, s.now, true}
		}
	}
	if m.isForgetting && from.id < s.id {
		s.ForgetAbsent = false // one is enough, and two could each start a generation
	}
	switch {
	case s.isUnfit():
	case s.state != nil:
		s.witness(from, m.position)
		s.welcome(from)
	case s.network.ID == 0 && from.network.ID == 0:
		s.wasToldOfNetwork = s.wasToldOfNetwork || m.knowsOfNetwork
		s.hearOfFounder(m.founder)
	}
}

func (s *Server) witness(from sender, position consensus.Position) {
	if from.network == s.network {
		s.group.Witness(uint64(from.id), position)
	}
}

func (s *Server) welcome(to sender) {
	s.send(to.locator, welcome{s.position(), s.trouble == nil && s.group.Leader() != 0, s.Publisher, s.state})
}

func (s *Server) welcomed(from sender, m welcome) {
	ours, theirs := s.network, m.state.Network
	switch {
	case from.id == s.namesake.ID && m.publisher == s.Publisher:
		s.fatal = fmt.Errorf("the server at %s already shares as %q; give this one another --publisher", s.namesake.Address, s.Publisher)
	case ours.ID == 0 && theirs.ID == s.left && m.state.Commits == 0:
	case ours.ID != 0 && ours.ID != theirs.ID:
		s.meetRival(from, m.state)
	case s.fatal != nil:
	case s.isUnfit() && m.hasLeader:
		s.rejoinEmpty(s.trouble)
	case s.trouble != nil:
	case theirs.Generation < ours.Generation:
		if s.state != nil {
			s.welcome(from)
		}
	default:
		s.follow(from, m)
	}
}

// follow takes a welcome from this server's network, or from any if it has none.
func (s *Server) follow(from sender, m welcome) {
	isNewer := s.state != nil && m.state.IsAfter(s.state)
	if isNewer && !s.checkFolderAgainst(m.state) {
		s.addContact(from.locator)
		return
	}
	if s.ForgetAbsent {
		s.answers[from.id] = m.state
	}
	s.witness(from, m.position)
	if !m.hasLeader {
		return
	}
	s.led = s.now
	s.told = m.state
	if m.state.Network != s.network {
		s.enter(m.state.Network, nil)
	}
	if m.state.Server(s.id).ID == 0 && len(m.state.Present()) >= roster.MaxServers {
		s.fatal = fmt.Errorf("the network already has %d servers, which is the limit", roster.MaxServers)
	}
	s.sayHello(m.state, func(hello roster.Note) { s.send(from.locator, proposal{hello}) })
}

// enter starts an empty log in a network, or the first log of one whose state is given.
func (s *Server) enter(network roster.Network, first *roster.State) {
	s.network = network
	s.state, s.staged = nil, first
	var err error
	if first == nil {
		s.group, err = consensus.New(uint64(s.id), machine{s}, s.Rand)
	} else {
		s.group, err = consensus.Found(uint64(s.id), machine{s}, s.Rand, first.Index)
	}
	if err != nil {
		s.fatal = err
	}
}

func (s *Server) hello(known *roster.State) roster.Hello {
	since := known.Server(s.id).Since
	return roster.Hello{
		ID: s.id, Address: s.Address, Locator: s.Locator, Run: s.run, Since: since, Mark: s.mark, HasImport: s.HasImport, Publisher: s.Publisher,
	}
}

func (s *Server) sayHello(known *roster.State, say func(roster.Note)) {
	if s.now < s.nextHello || s.isListedIn(known) {
		return
	}
	s.nextHello = s.now + greetTicks
	hello := s.hello(known)
	s.namesake = known.Namesake(hello)
	if s.namesake.ID != 0 {
		// Either that one answers, and this one exits, or the leader soon has it as away.
		s.send(s.namesake.Locator, s.greeting())
		// A newcomer stays out until then, as it would count towards the majority.
		if known.Server(s.id).ID == 0 || s.isAdmittedBy(known) {
			return
		}
	}
	say(hello)
}

// meetRival deals with another network under the same key. One that was never published to gives way.
func (s *Server) meetRival(from sender, theirs *roster.State) {
	switch {
	case s.isBlank() && s.yieldsTo(theirs):
		s.addContact(from.locator)
		s.left = s.network.ID
		s.rejoinEmpty(errors.New("it has met an older network"))
	case s.state == nil:
	case theirs.Commits == 0:
		s.welcome(from)
	case s.rival != theirs.Network:
		s.rival = theirs.Network
		s.Log.Warn("another network with documents of its own uses this key; to merge them, empty the folders of one and publish again", "at", theirs.Server(from.id).Address)
	}
}

// yieldsTo reports whether a blank network should give way to another. Only its roster knows of a sharer that is away.
func (s *Server) yieldsTo(theirs *roster.State) bool {
	sharers := 0
	if ours := cmp.Or(s.state, s.told); ours != nil {
		sharers = len(ours.Sharers())
	}
	return theirs.Commits > 0 || cmp.Or(cmp.Compare(len(theirs.Sharers()), sharers), cmp.Compare(s.network.ID, theirs.Network.ID)) > 0
}
