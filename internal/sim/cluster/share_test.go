package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"gossipdex/internal/replica"
)

var errUnheard = errors.New("a complete answer has not heard every sharer")

// sharing responds with its name and the request.
func sharing(name string) replica.Sharing {
	return replica.Sharing{Publisher: name, Respond: func(request []byte) ([]byte, error) { return append([]byte(name), request...), nil }}
}

// share starts a machine again under a name, or under none.
func (w *world) share(m *Machine, name string) {
	m.Crash()
	m.Sharing = sharing(name)
	delete(w.settled, m)
	m.Start()
}

// gather puts some requests to all sharers, one after another.
func (w *world) gather(entrance *Machine, requests int) *job {
	due := slices.Sorted(maps.Keys(w.sharers))
	return w.start(entrance, func(j *job, c *replica.Client) {
		j.err = c.Look()
		for i := 0; i < requests && j.err == nil; i++ {
			request := fmt.Sprint(" ", w.rng.Uint64())
			g := c.Gather(func(string) []byte { return []byte(request) })
			j.gathered = append(j.gathered, g)
			for _, name := range due {
				isHeard := func(r replica.Response) bool { return r.Publisher == name && string(r.Body) == name+request }
				if g.Complete && w.unheard == nil && !slices.ContainsFunc(g.Responses, isHeard) {
					w.unheard = fmt.Errorf("%w: at %v it lacks %s", errUnheard, w.Now(), name)
				}
			}
		}
	})
}

// hearAll needs a complete answer, if anybody shares.
func (w *world) hearAll(entrance *Machine) error {
	if j := w.await(w.gather(entrance, 1)); j.err != nil || j.gathered[0].Complete != (len(w.sharers) > 0) {
		return errors.Join(fmt.Errorf("%w: of %d sharers it gathers %v", errStuck, len(w.sharers), j.gathered), j.err)
	}
	return nil
}

// newSharers has a machine for each letter, which shares under it.
func newSharers(t *testing.T, seed uint64, names string) scene {
	s := newScene(t, small, seed, len(names), 0)
	for i, m := range s.Machines {
		s.share(m, names[i:i+1])
	}
	s.must(s.settle(s.Machines...))
	return s
}

func heardIn(g replica.Gathered) (names string) {
	for _, r := range g.Responses {
		if r.Err == nil {
			names += r.Publisher
		}
	}
	return names
}

func (s scene) wantHeard(at *Machine, names string, isComplete bool) replica.Gathered {
	s.t.Helper()
	j := s.await(s.gather(at, 1))
	s.must(j.err)
	g := j.gathered[0]
	if heardIn(g) != names || g.Complete != isComplete {
		s.must(fmt.Errorf("got %+v, want %q and complete %v", g, names, isComplete))
	}
	return g
}

func TestAllSharersAreAskedInOneRound(t *testing.T) {
	s := newSharers(t, 1, "cab")
	s.grow()
	s.must(s.settle(s.Machines...))
	if cost := s.wantHeard(s.Machines[3], "abc", true).Cost; cost.Hops != 2 || cost.Messages != 6 {
		t.Errorf("it cost %+v", cost)
	}
	s.await(s.start(s.Machines[0], func(_ *job, c *replica.Client) {
		_ = c.Look()
		g := c.Gather(func(name string) []byte { return map[string][]byte{"b": {1}}[name] })
		if heardIn(g) != "b" || g.Complete || g.Cost.Messages != 2 {
			t.Errorf("asking one gave %+v", g)
		}
	}))
}

func TestNoAnswerIsCompleteWhereNobodyShares(t *testing.T) {
	s := newScene(t, small, 1, 3, 0)
	s.wantHeard(s.Machines[0], "", false)
}

func TestAnswersAreIncompleteUntilAnAbsentSharerIsAccountedFor(t *testing.T) {
	ways := map[string]struct {
		heard  string
		happen func(s scene, gone *Machine)
	}{
		"it returns":               {"abcd", func(scene, *Machine) {}},
		"it returns empty":         {"abcd", func(_ scene, m *Machine) { m.Disk = new(Disk) }},
		"it moves":                 {"abcd", func(_ scene, m *Machine) { m.Move() }},
		"it moves without a store": {"abcd", func(_ scene, m *Machine) { m.Move(); m.Disk = new(Disk) }},
		"it takes another name":    {"abce", func(_ scene, m *Machine) { m.Sharing = sharing("e") }},
		"it shares no more":        {"abc", func(_ scene, m *Machine) { m.Sharing = replica.Sharing{} }},
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			for seed, absence := range []time.Duration{0, time.Second, time.Minute} {
				s := newSharers(t, uint64(seed), "abcd")
				gone := s.Machines[3]
				gone.Crash()
				s.Run(absence)
				s.wantHeard(s.Machines[0], "abc", false)
				way.happen(s, gone)
				clear(s.sharers)
				clear(s.settled)
				gone.Start()
				s.must(s.settle(s.Machines...))
				s.wantHeard(s.Machines[1], way.heard, true)
			}
		})
	}
}

func TestOnlyForgettingGivesUpOnASharer(t *testing.T) {
	s := newSharers(t, 1, "abcd")
	// Another machine gets its address.
	s.Machines[3].Disk = new(Disk)
	s.share(s.Machines[3], "e")
	s.Run(time.Minute)
	s.wantHeard(s.Machines[0], "abce", false)
	s.Machines[1].ForgetAbsent = true
	s.share(s.Machines[1], "b")
	s.Run(time.Minute)
	delete(s.sharers, "d")
	s.wantHeard(s.Machines[0], "abce", true)
}

func TestSharersInReachAnswerManyQueriesWithoutWaitingForTheSilent(t *testing.T) {
	for _, names := range []string{"ab", "abc"} {
		s := newSharers(t, 1, names)
		last := len(names) - 1
		s.Machines[last].Place = 1
		start := s.Now()
		j := s.await(s.gather(s.Machines[0], 1000))
		if took := s.Now() - start; len(j.gathered) != 1000 || took > 30*time.Second {
			t.Errorf("%d queries took %v of simulated time: %v", len(j.gathered), took, j.err)
		}
		for _, g := range j.gathered {
			if heardIn(g) != names[:last] || g.Complete {
				t.Fatalf("got %+v", g)
			}
		}
		s.wantHeard(s.Machines[last], names[last:], false)
	}
}

func TestASharerAnswersAfterARestartWithoutAMajority(t *testing.T) {
	s := newSharers(t, 1, "ab")
	s.Machines[1].Crash()
	s.share(s.Machines[0], "a")
	s.wantHeard(s.Machines[0], "a", false)
}

func TestASharerThatReturnsIsHeardLaterInTheSameRun(t *testing.T) {
	s := newSharers(t, 1, "abc")
	s.Machines[2].Crash()
	s.After(100*time.Millisecond, s.Machines[2].Start)
	all := s.await(s.gather(s.Machines[0], 500)).gathered
	if all[0].Complete || !all[499].Complete {
		t.Errorf("got first %+v, and last %+v", all[0], all[499])
	}
}

func TestASlowSharerIsAwaitedAndAStuckOneIsNot(t *testing.T) {
	s := newSharers(t, 1, "abc")
	s.Conditions.Duplicate = 0.5
	slow, jobs := s.Machines[2], 0
	slow.Server.Respond = func(request []byte) ([]byte, error) {
		jobs++
		return sharing("c").Respond(request)
	}
	slow.Slowness = timeout - 2*time.Second
	epoch := slow.Server.State().Epoch
	s.wantHeard(s.Machines[0], "abc", true)
	if jobs != 1 || slow.Server.State().Epoch != epoch {
		t.Errorf("it ran %d jobs, and the epoch went from %d to %d", jobs, epoch, slow.Server.State().Epoch)
	}

	// A queue that moves is worth waiting in.
	slow.Slowness = 2 * timeout
	queued := s.gather(s.Machines[0], 1)
	s.Run(time.Second)
	slow.Slowness = 0
	for !queued.IsOver {
		s.wantHeard(s.Machines[1], "abc", true)
		s.Run(timeout / 3)
	}
	if !queued.gathered[0].Complete {
		t.Errorf("got %+v", queued.gathered)
	}

	slow.Slowness = time.Hour
	s.wantHeard(s.Machines[0], "ab", false)
}

func TestASlowJobWaitsForAClientOnASlowLink(t *testing.T) {
	s := newSharers(t, 1, "ab")
	s.Machines[1].Slowness = 2 * time.Second
	s.await(s.start(s.Machines[0], func(_ *job, c *replica.Client) {
		_ = c.Look()
		c.Link = dawdling{c.Link}
		if g := c.Gather(func(string) []byte { return []byte{1} }); !g.Complete {
			t.Errorf("got %+v", g)
		}
	}))
}

// dawdling is a link whose rounds go on long after the replies, as a real one does while other bytes move.
type dawdling struct{ replica.Link }

func (d dawdling) Exchange(calls []replica.Call, timeout time.Duration) {
	d.Link.Exchange(calls, timeout)
	_ = d.Sleep(time.Minute) // a killed client's next call fails too
}

func TestASharerThatFailsIsNamedWithItsCause(t *testing.T) {
	s := newSharers(t, 1, "abc")
	s.Machines[1].Server.Respond = func([]byte) ([]byte, error) { return nil, errors.New("no table") }
	if r := s.wantHeard(s.Machines[0], "ac", false).Responses[1]; r.Publisher != "b" || r.Err.Error() != "no table" {
		t.Errorf("got %+v", r)
	}
}

func (s scene) wantExit(m *Machine) {
	s.t.Helper()
	s.Run(10 * time.Second)
	if m.Exit == nil || !strings.Contains(m.Exit.Error(), "already shares") {
		s.must(fmt.Errorf("the second server of a name ended with %w", m.Exit))
	}
}

func TestTheSecondServerOfANameExits(t *testing.T) {
	for seed := range uint64(10) {
		// A newcomer must not cost a network of one its majority.
		s := newSharers(t, seed, "a")
		second := s.grow()
		s.share(second, "a")
		s.wantExit(second)
		s.wantHeard(s.Machines[0], "a", true)

		s = newSharers(t, seed, "abc")
		s.share(s.Machines[2], "a")
		s.wantExit(s.Machines[2])
		s.share(s.Machines[2], "c")
		s.must(s.settle(s.Machines...))
		s.wantHeard(s.Machines[0], "abc", true)

		// The name passes on while its server is cut off.
		s = newSharers(t, seed, "abc")
		s.Machines[2].Place = 1
		s.share(s.grow(), "c")
		s.Run(20 * time.Second)
		s.Machines[2].Place = 0
		s.wantExit(s.Machines[2])
		s.wantHeard(s.Machines[0], "abc", true)
	}
}

func TestANewNetworkGivesWayToOneThatKnowsMoreSharers(t *testing.T) {
	for seed := range uint64(10) {
		s := newSharers(t, seed, "abcde")
		first := s.Machines[0]
		s.Machines[4].Crash()
		first.Disk, first.Place = new(Disk), 1
		s.share(first, "a")
		s.must(s.settle(first))
		first.Place = 0
		s.must(s.settle(s.Machines[:4]...))
		s.wantHeard(first, "abcd", false)
	}
}
