package cluster

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gossipdex/internal/parallel"
	"gossipdex/internal/replica"
	"gossipdex/internal/replica/roster"
	"gossipdex/internal/sim"
	"gossipdex/pkg/wire"
)

var (
	histories = flag.Int("histories", 2000, "how many seeded histories to run")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first")
)

// history is a world under random faults.
type history struct {
	*world
	// backups are copies of each machine's folder, taken while it ran or was down.
	backups map[*Machine][]Disk
	// amnesiac has lost what its folder held. No other does until it has been made good, as no number of replicas outlasts that.
	amnesiac *Machine
	forgot   time.Duration
	flipped  []byte // the value that a flipped bit made last
	// calm is when servers may be cut off again, after one came back that only the others can tell is not itself.
	calm                          time.Duration
	publishing, asking, gathering []*job
	counts                        map[string]int
}

func (h *history) anyMachine() *Machine { return h.Machines[h.rng.IntN(len(h.Machines))] }

func (h *history) within(limit time.Duration) time.Duration {
	return time.Duration(h.rng.Int64N(int64(limit)))
}

// runHistory gives how often each thing happened in it. prepare may change the world first.
func runHistory(seed int, prepare func(*world)) (counts map[string]int, err error) {
	servers := 3 + seed%10
	spares := min(seed/10%3, servers-3)
	h := &history{world: newWorld(small, uint64(seed), servers-spares, 5), backups: map[*Machine][]Disk{}, counts: map[string]int{}}
	defer h.close()
	for _, m := range h.Machines[:seed/30%(len(h.Machines)+1)] {
		h.share(m, m.Address)
	}
	prepare(h.world)
	if err = h.settle(h.Machines...); err == nil {
		err = h.live(servers)
	}
	h.close()
	if err = cmp.Or(h.check(), h.unheard, err); err != nil {
		return nil, fmt.Errorf("seed %d: %w\n%s", seed, err, strings.Join(h.diary, "\n"))
	}
	return h.counts, nil
}

func (h *history) live(servers int) error {
	for end := h.Now() + 40*time.Second; h.Now() < end; h.Run(h.within(1200 * time.Millisecond)) {
		switch draw := h.rng.IntN(10); {
		case draw < 3:
			h.strike(servers)
		case draw < 6:
			h.publishSome()
			if h.rng.IntN(3) == 0 {
				h.publishSome()
			}
		}
		h.After(h.within(20*time.Millisecond), h.askAny)
		if len(h.sharers) > 0 && hasRoom(&h.gathering) {
			h.gathering = append(h.gathering, h.gather(h.anyMachine(), 2))
			h.counts["gatherings"]++
		}
	}
	h.Conditions = sim.Conditions{}
	h.mend()
	// A server that found nobody to rebuild from has exited, and a flipped bit may still be found.
	h.RunUntil(time.Minute, func() bool {
		h.mend()
		return !slices.ContainsFunc(h.Machines, func(m *Machine) bool { return !m.Server.IsAdmitted() })
	})
	if err := h.settle(h.Machines...); err != nil {
		return err
	}
	last := h.await(h.publish(h.Machines[0], "a", map[string]version{"0": h.newVersion(1, 1)}, false))
	if last.err != nil {
		return fmt.Errorf("%w: %w", errStuck, last.err)
	}
	return cmp.Or(h.settle(h.Machines...), h.askAll(h.anyMachine()), h.hearAll(h.anyMachine()))
}

// hasRoom bounds the runs that overlap, as the check takes time that doubles with each.
func hasRoom(running *[]*job) bool {
	*running = slices.DeleteFunc(*running, func(j *job) bool { return j.IsOver })
	return len(*running) < 4
}

func (h *history) publishSome() {
	if !hasRoom(&h.publishing) {
		return
	}
	versions := map[string]version{}
	for range 1 + h.rng.IntN(6) {
		id := fmt.Sprint(h.rng.IntN(len(h.names) / 2))
		versions[id] = h.newVersion(uint8(h.rng.IntN(8)), uint8(h.rng.IntN(16)&h.rng.IntN(16)))
		if h.rng.IntN(4) == 0 {
			versions[id] = version{}
		}
	}
	j := h.publish(h.anyMachine(), []string{"a", "a", "b"}[h.rng.IntN(3)], versions, h.rng.IntN(8) == 0)
	h.publishing = append(h.publishing, j)
	h.counts["publishers"]++
	if h.rng.IntN(8) == 0 {
		h.After(h.within(20*time.Millisecond+time.Duration(40*h.Conditions.Delay*float64(time.Second))), func() {
			if !j.IsOver {
				h.counts["publishers killed"]++
				j.Kill()
			}
		})
	}
}

func (h *history) askAny() {
	if !hasRoom(&h.asking) {
		return
	}
	q := question{word: slices.Concat(colours, []string{"all", "all", "", ""})[h.rng.IntN(7)], cells: uint8(1 + h.rng.IntN(15))}
	q.top = h.rng.IntN(3) * h.rng.IntN(3)
	q.withRows = h.rng.IntN(3) == 0
	q.count = h.rng.IntN(2) == 0
	if h.rng.IntN(2) == 0 {
		q.anyOf, q.noneOf = uint8(h.rng.IntN(8)), uint8(h.rng.IntN(8)&h.rng.IntN(8))
		if q.word == "all" && q.anyOf != 0 && h.rng.IntN(2) == 0 {
			q.word = "any"
		}
	}
	h.asking = append(h.asking, h.ask(h.anyMachine(), q))
	h.counts["queries"]++
}

func (h *history) mend() {
	for _, m := range h.Machines {
		m.Place = 0
		m.Disk.IsFull = false
		m.Disk.PowerCut = 0
		m.Start()
	}
	for _, t := range h.tasks {
		t.Place = 0
	}
}

// strike has one fault happen.
func (h *history) strike(servers int) {
	if h.amnesiac != nil && h.isMadeGood(h.amnesiac) {
		h.amnesiac = nil
	}
	m := h.anyMachine()
	for _, m := range h.Machines {
		if !h.isDamaged(m) {
			h.backups[m] = append(h.backups[m], Disk{Entries: m.Disk.Entries})
		}
	}
	mayCut, mayForget := h.Now() >= h.calm, h.amnesiac == nil
	faults := []struct {
		name      string
		isAllowed bool
		happen    func(*Machine)
	}{
		{"crashes", mayCut, h.crash},
		{"crashes in a write", mayCut, h.crashInWrite},
		{"power cuts", mayCut && h.rng.IntN(3) == 0, h.powerCut},
		{"partitions", mayCut, h.partition},
		{"full disks", mayCut, h.fillDisk},
		{"bad networks", mayCut, h.worsenNetwork},
		{"new servers", len(h.Machines) < servers, func(*Machine) { h.grow() }},
		{"wiped folders", mayForget && mayCut, h.wipe},
		{"old folders", mayForget, h.restore},
		{"flipped bits", mayForget && mayCut && len(m.Disk.Entries) > 0, h.flip},
	}
	if fault := faults[h.rng.IntN(len(faults))]; fault.isAllowed {
		h.tell("%s, at %d", fault.name, slices.Index(h.Machines, m))
		h.counts[fault.name]++
		fault.happen(m)
	}
}

func (h *history) crash(m *Machine) {
	m.Crash()
	if m != h.Machines[0] && h.rng.IntN(4) == 0 {
		m.Move()
	}
	h.After(h.within(12*time.Second), m.Start)
}

func (h *history) crashInWrite(m *Machine) {
	m.Disk.PowerCut = 1 + h.rng.IntN(8)
	h.After(h.within(12*time.Second), m.Start)
}

func (h *history) powerCut(*Machine) {
	for _, m := range h.Machines {
		m.Crash()
		h.After(h.within(6*time.Second), m.Start)
	}
}

func (h *history) partition(first *Machine) {
	side := Place(1 + h.rng.IntN(1000))
	first.Place = side
	for range h.rng.IntN(len(h.Machines)) * h.rng.IntN(2) {
		h.anyMachine().Place = side
	}
	h.After(h.within(20*time.Second), func() {
		for _, m := range h.Machines {
			if m.Place == side {
				m.Place = 0
			}
		}
	})
}

func (h *history) fillDisk(m *Machine) {
	m.Disk.IsFull = true
	h.After(h.within(12*time.Second), func() { m.Disk.IsFull = false })
}

func (h *history) worsenNetwork(*Machine) {
	h.Conditions = sim.Conditions{Loss: 0.2 * h.rng.Float64() * h.rng.Float64(), Duplicate: 0.2 * h.rng.Float64(), Delay: 0.3 * h.rng.Float64() * h.rng.Float64()}
	h.After(h.within(15*time.Second), func() { h.Conditions = sim.Conditions{} })
}

func (h *history) forget(m *Machine) {
	h.amnesiac = m
	h.forgot = h.Now()
}

// isMadeGood reports whether a machine has settled since, among enough servers that all still exist.
func (h *history) isMadeGood(m *Machine) bool {
	last := h.settled[m]
	return last.at > h.forgot && len(last.present) >= 3 && !h.isDamaged(m) && !slices.ContainsFunc(last.present, func(id roster.ID) bool {
		return !slices.ContainsFunc(h.Machines, func(other *Machine) bool { return other.Server != nil && other.Server.ID() == id })
	})
}

func (h *history) wipe(m *Machine) {
	if m == h.Machines[0] { // it joins only itself, so nothing but the others' calls can tell it of the network
		h.bringBack(m, Disk{})
		return
	}
	h.forget(m)
	h.crash(m)
	m.Disk = new(Disk)
}

func (h *history) restore(m *Machine) {
	h.bringBack(m, h.backups[m][h.rng.IntN(len(h.backups[m]))])
	if h.rng.IntN(3) == 0 && len(m.Disk.Entries) > 0 {
		for _, other := range h.Machines {
			other.Crash()
			other.Start()
		}
	}
}

// bringBack starts a machine from another folder, while the others are in reach.
func (h *history) bringBack(m *Machine, folder Disk) {
	h.forget(m)
	m.Crash()
	m.Disk = &folder
	h.mend()
	h.Conditions.Loss /= 4
	h.calm = h.Now() + 8*time.Second
}

func (h *history) flip(m *Machine) {
	h.forget(m)
	at := h.rng.IntN(len(m.Disk.Entries))
	m.Disk.Flip(at, h.rng.IntN(1<<16))
	h.flipped = m.Disk.Entries[at].Value
}

func (h *history) isDamaged(m *Machine) bool {
	return slices.ContainsFunc(m.Disk.Entries, func(e Entry) bool { return bytes.Equal(e.Value, h.flipped) })
}

// asFresh has a reply that holds a view say that a majority has confirmed it.
func asFresh(reply []byte) []byte {
	d := wire.NewDecoder(reply)
	isSuccess := d.Uint() == 0
	view := replica.DecodeView(d)
	view.IsFresh, view.IsCutOff = true, false
	if !isSuccess || d.Finish() != nil {
		return reply
	}
	return append(reply[:1:1], wire.Marshal(view)...)
}

func TestHistoriesKeepTheirWord(t *testing.T) {
	count := *histories
	if testing.Short() {
		count = 50
	}
	defer debug.SetGCPercent(debug.SetGCPercent(2000)) // the heap is tiny, and all of it is garbage
	var mutex sync.Mutex
	totals := map[string]int{}
	var failures []error
	parallel.For(count, func(_, i int) {
		counts, err := runHistory(*firstSeed+i, func(*world) {})
		mutex.Lock()
		defer mutex.Unlock()
		for name, n := range counts {
			totals[name] += n
		}
		if err != nil {
			failures = append(failures, err)
		}
	})
	t.Log(totals)
	for _, err := range failures[:min(len(failures), 20)] {
		t.Error(strings.SplitN(err.Error(), "\n", 2)[0])
	}
	if len(failures) > 0 {
		t.Fatalf("%d of %d histories failed. The first was %v", len(failures), count, failures[0])
	}
}

// By the rule that raft replaced, a server had a quorum whenever fewer than three others were absent.
func TestTheCheckCatchesAQuorumWithoutAMajority(t *testing.T) {
	withOldRule := func(w *world) {
		for _, m := range w.Machines {
			m.Tamper = func(reply []byte) []byte {
				inReach := slices.DeleteFunc(w.up(), func(other *Machine) bool { return other.Place != m.Place })
				if absent := len(w.Machines) - len(inReach); absent < 3 || 2*absent < len(w.Machines) {
					return asFresh(reply)
				}
				return reply
			}
		}
	}
	for seed := range 200 {
		if _, err := runHistory(seed, withOldRule); errors.Is(err, errWrong) {
			t.Logf("caught at seed %d", seed)
			return
		}
	}
	t.Error("no history gave a wrong answer")
}
