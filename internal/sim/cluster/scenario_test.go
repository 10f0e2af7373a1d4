package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gossipdex/internal/batch"
	"gossipdex/internal/replica"
	"gossipdex/internal/replica/roster"
	"gossipdex/internal/sim"
)

// scene is a world in which one story is played. Its ledger is checked at the end.
type scene struct {
	*world
	t *testing.T
}

func newScene(t *testing.T, sizes replica.Sizes, seed uint64, servers, ids int) scene {
	s := scene{newWorld(sizes, seed, servers, ids), t}
	t.Cleanup(func() {
		s.close()
		if err := errors.Join(s.check(), s.unheard); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	})
	s.must(s.settle(s.Machines...))
	return s
}

func (s scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("%v\n%s", err, strings.Join(s.diary, "\n"))
	}
}

// fresh gives a new version to each id from first up to end.
func (s scene) fresh(first, end int) map[string]version {
	versions := map[string]version{}
	for id := first; id < end; id++ {
		versions[fmt.Sprint(id)] = s.newVersion(uint8(s.rng.IntN(8)), uint8(s.rng.IntN(16)))
	}
	return versions
}

func (s scene) mirror(at *Machine, versions map[string]version) replica.Outcome {
	s.t.Helper()
	j := s.await(s.publish(at, "a", versions, true))
	s.must(j.err)
	return j.outcome
}

// wantNoWord needs a machine to refuse a change, and to give no complete answer.
func (s scene) wantNoWord(at *Machine) {
	s.t.Helper()
	if j := s.await(s.ask(at, question{word: "all"})); j.answer.Complete {
		s.t.Errorf("an answer of %d matches is complete", len(j.answer.Matches))
	}
	if j := s.await(s.publish(at, "a", map[string]version{"0": {}}, false)); !errors.Is(j.err, roster.ErrOutOfReach) {
		s.t.Errorf("a deletion ended with %v", j.err)
	}
}

func entriesOf(machines []*Machine) (count int) {
	for _, m := range machines {
		count += len(m.Disk.Entries)
	}
	return count
}

func TestTheSmallerSideOfAnyCutGivesNoWord(t *testing.T) {
	for servers := 2; servers <= 12; servers++ {
		for seed := range uint64(2) {
			s := newScene(t, replica.DefaultSizes, seed, servers, 20)
			s.mirror(s.Machines[0], s.fresh(0, 20))
			smaller := s.rng.Perm(servers)[:servers/2]
			for _, i := range smaller {
				s.Machines[i].Place = 1
			}
			s.Run(10 * time.Second)
			s.wantNoWord(s.Machines[smaller[0]])
		}
	}
}

func TestServersLeaveTwoAtATimeAndReturnInAnotherOrder(t *testing.T) {
	s := newScene(t, small, 1, 7, 20)
	for left := 7; left >= 3; left -= 2 {
		for _, m := range s.Machines[left:] {
			m.Crash()
		}
		s.must(s.settle(s.Machines[:left]...))
		s.mirror(s.Machines[0], s.fresh(left, 20))
	}
	s.Machines[1].Crash()
	s.Machines[2].Crash()
	s.wantNoWord(s.Machines[0])

	// The first four to leave are a majority of the roster that they remember.
	s.Machines[0].Crash()
	for _, m := range s.Machines[3:] {
		m.Start()
	}
	s.wantNoWord(s.Machines[3])
	s.Machines[1].Start()
	s.Machines[2].Start()
	s.must(s.settle(s.Machines[1:]...))
	s.must(s.askAll(s.Machines[6]))
}

func TestQueriesSeeOneVersionWhileLongListsAreReplaced(t *testing.T) {
	const ids = 300 // whose commonest keyword fills more than a head page
	s := newScene(t, replica.Sizes{ShardBits: 3, Page: 2000, Frame: 50_000, Batch: 100_000}, 1, 5, ids)
	s.Conditions = sim.Conditions{Duplicate: 0.1, Delay: 0.002}
	for round := range 3 {
		jobs := []*job{
			s.publish(s.Machines[0], "a", s.fresh(0, ids), false),
			s.publish(s.Machines[1], "a", s.fresh(round*20, ids), true),
			s.publish(s.Machines[2], "b", s.fresh(0, ids/2), false),
		}
		for slices.ContainsFunc(jobs, func(j *job) bool { return !j.IsOver }) {
			s.must(s.askAll(s.Machines[3]))
			s.must(s.await(s.ask(s.Machines[4], question{word: "all", top: 10})).err)
		}
		for _, j := range jobs {
			s.must(j.err)
		}
	}
	s.must(s.askAll(s.Machines[0]))
}

func TestWhatWasReplacedOrAbortedIsSweptOut(t *testing.T) {
	s := newScene(t, small, 1, 6, 30)
	empty := entriesOf(s.Machines)
	last := s.fresh(0, 30)
	s.mirror(s.Machines[0], last)
	first := entriesOf(s.Machines)
	for range 20 {
		s.mirror(s.Machines[0], s.fresh(0, 30))
		killed := s.publish(s.Machines[1], "a", s.fresh(0, 30), false)
		s.Run(time.Duration(s.rng.IntN(8000)) * time.Microsecond)
		killed.Kill()
	}
	s.mirror(s.Machines[0], last)
	s.Run(15 * time.Second)
	if got := entriesOf(s.Machines); got != first {
		t.Errorf("the same documents take %d entries, and took %d at first", got, first)
	}
	if outcome := s.mirror(s.Machines[0], nil); outcome.Deleted != 30 {
		t.Errorf("got %+v", outcome)
	}
	s.Run(15 * time.Second)
	if got := entriesOf(s.Machines); got != empty {
		t.Errorf("no documents take %d entries, and took %d at first", got, empty)
	}
}

// After a loss, documents may be missing until they are published again, but nothing else may be wrong.
func TestPublishingAgainMakesUpForForgottenServers(t *testing.T) {
	for seed := range uint64(120) {
		servers := 2 + int(seed%11)
		s := newScene(t, small, seed, servers, 20)
		s.mirror(s.Machines[0], s.fresh(0, 20))
		s.rng.Shuffle(servers, func(i, j int) { s.Machines[i], s.Machines[j] = s.Machines[j], s.Machines[i] })
		left := s.Machines[:1+s.rng.IntN(servers-1)]
		for _, m := range s.Machines[len(left):] {
			m.Crash()
		}
		s.Run(time.Duration(s.rng.IntN(10)) * time.Second)
		for _, m := range left[:1+s.rng.IntN(min(2, len(left)))] {
			m.Crash()
			m.ForgetAbsent = true
			m.Start()
		}
		s.must(s.settle(left...))
		versions := s.fresh(5, 20)
		s.mirror(left[0], versions)
		s.must(s.askAll(left[0]))

		// The forgotten bring nothing back, even if they are a majority of the old roster.
		for _, m := range s.Machines {
			m.Join = []string{left[0].Address}
			m.Start()
		}
		s.must(s.settle(s.Machines...))
		s.must(s.askAll(s.Machines[servers-1]))
		if outcome := s.mirror(left[0], versions); outcome.Unchanged != len(versions) {
			t.Errorf("seed %d: got %+v", seed, outcome)
		}
	}
}

func TestOneNetworkIsFoundedWhoeverJoinsWhom(t *testing.T) {
	for seed := range uint64(200) {
		s := scene{newWorld(small, seed, 0, 1), t}
		servers := 2 + s.rng.IntN(6)
		for range servers {
			s.grow().Crash()
		}
		for i, m := range s.Machines {
			switch seed % 4 {
			case 1: // a ring
				m.Join = []string{s.Machines[(i+1)%servers].Address}
			case 2: // all name all
				m.Join = batch.Map(s.Machines, func(m *Machine) string { return m.Address })
			case 3: // a tree
				m.Join = []string{s.Machines[s.rng.IntN(max(1, i))].Address}
			}
			if seed%8 >= 4 {
				m.Sharing = sharing(m.Address)
			}
			s.After(time.Duration(s.rng.IntN(3)*s.rng.IntN(8000))*time.Millisecond, m.Start)
		}
		s.must(s.settle(s.Machines...))
	}
}

func TestAForgottenFirstServerJoinsAgainWhenRebuilt(t *testing.T) {
	s := newScene(t, small, 1, 4, 10)
	s.mirror(s.Machines[0], s.fresh(0, 10))
	s.Machines[0].Crash()
	s.Machines[1].Crash()
	s.Machines[1].ForgetAbsent = true
	s.Machines[1].Start()
	s.Run(time.Minute)
	if state := s.Machines[1].Server.State(); len(state.Servers) != 3 {
		t.Fatalf("the roster has %v", state.Servers)
	}
	s.Machines[0].Disk = new(Disk)
	s.Machines[0].Start()
	s.must(s.askAll(s.Machines[0]))
}

func TestALoneServerRefusesItsDamagedStore(t *testing.T) {
	s := newScene(t, small, 1, 1, 10)
	lone := s.Machines[0]
	s.mirror(lone, s.fresh(0, 10))
	sound := *lone.Disk
	for at := range sound.Entries {
		lone.Crash()
		lone.Disk, lone.Exit = new(sound), nil
		lone.Disk.Flip(at, at)
		lone.Start()
		s.ask(lone, question{word: "all", withRows: true})
		s.Run(time.Minute)
		// The roster's mark is checked at the start, and all else by the first sweep.
		if !errors.Is(lone.Exit, replica.ErrDamaged) || lone.Disk.HasSetAside() {
			t.Fatalf("entry %d: it ended with %v", at, lone.Exit)
		}
	}
}

func TestAHistoryDependsOnItsSeedAlone(t *testing.T) {
	for seed := range 10 {
		var worlds []*world
		for range 2 {
			if _, err := runHistory(seed, func(w *world) { worlds = append(worlds, w) }); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(worlds[0].diary, worlds[1].diary) {
			t.Errorf("seed %d went two ways", seed)
		}
	}
}

func TestForgettingWaitsBeforeItGivesUpDocuments(t *testing.T) {
	s := newScene(t, small, 1, 7, 20)
	s.mirror(s.Machines[0], s.fresh(0, 20))
	for _, m := range s.Machines {
		m.Crash()
	}
	s.Machines[0].ForgetAbsent = true
	s.Machines[0].Start()
	s.Run(12 * time.Second)
	for _, m := range s.Machines[1:6] {
		m.Start()
	}
	s.must(s.settle(s.Machines[:6]...))
	s.must(s.askAll(s.Machines[0]))
}

func TestTheForgottenKeepTheChangesThatOnlyTheyHave(t *testing.T) {
	s := scene{newWorld(small, 1, 5, 10), t}
	s.must(s.settle(s.Machines...))
	s.mirror(s.Machines[0], s.fresh(0, 10))
	stale, rest := s.Machines[0], s.Machines[1:]
	stale.Crash()
	s.mirror(rest[0], s.fresh(0, 10))
	stale.Place, stale.ForgetAbsent = 1, true
	stale.Start()
	s.Run(time.Minute)
	stale.Place = 0
	s.Run(time.Minute)
	for _, m := range rest {
		if m.Exit == nil || m.Disk.HasSetAside() {
			t.Fatalf("a server ended with %v", m.Exit)
		}
	}
	stale.Crash()
	stale.Disk, stale.Join = new(Disk), []string{rest[0].Address}
	for _, m := range s.Machines {
		m.Start()
	}
	s.must(s.settle(s.Machines...))
	s.must(s.askAll(stale))
	s.must(s.check())
}

func TestTheForgottenFindTheirWayBackWithoutTheFirstServer(t *testing.T) {
	for seed := range uint64(16) {
		s := scene{newWorld(small, seed, 5+int(seed%8), 10), t}
		s.must(s.settle(s.Machines...))
		s.mirror(s.Machines[0], s.fresh(0, 10))
		for _, m := range s.Machines {
			m.Crash()
		}
		last := s.Machines[len(s.Machines)-1]
		last.ForgetAbsent = true
		last.Start()
		s.must(s.settle(last))
		for _, m := range s.Machines[1:] {
			m.Start()
		}
		s.must(s.settle(s.Machines[1:]...))
	}
}

func TestServersWhoseDisksAreAllFullStillAnswer(t *testing.T) {
	s := newScene(t, small, 1, 3, 10)
	s.mirror(s.Machines[0], s.fresh(0, 10))
	// A new server's hello is a write for all of them at once.
	newcomer := s.grow()
	s.RunUntil(time.Second, func() bool { return len(s.Machines[0].Server.State().Servers) == 4 })
	newcomer.Crash()
	for _, m := range s.Machines {
		m.Disk.IsFull = true
	}
	s.Run(time.Minute)
	if j := s.await(s.ask(s.Machines[1], question{word: "all"})); len(j.answer.Matches) != 10 || j.answer.Complete {
		t.Errorf("got %+v, %v", j.answer, j.err)
	}
}

func TestACopyOfAFolderMayRunBesideIt(t *testing.T) {
	for seed := range uint64(6) {
		s := newScene(t, small, seed, 3+int(seed%3), 10)
		s.mirror(s.Machines[0], s.fresh(0, 10))
		twin := s.grow()
		twin.Crash()
		twin.Disk = &Disk{Entries: s.Machines[1].Disk.Entries}
		twin.Start()
		s.must(s.settle(s.Machines...))
		s.mirror(s.Machines[0], s.fresh(0, 10))
		s.must(s.askAll(twin))
	}
}
