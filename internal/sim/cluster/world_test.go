package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"gossipdex/internal/random"
	"gossipdex/internal/replica"
	"gossipdex/internal/replica/roster"
)

var (
	errWrong = errors.New("a complete answer is wrong")
	errStuck = errors.New("the network does not recover")
)

// small makes pages, frames and batches of a few records, so that all come in several parts.
var small = replica.Sizes{ShardBits: 2, Page: 200, Frame: 1000, Batch: 3000}

// world is a cluster whose clients write to a ledger.
type world struct {
	*Cluster
	ledger
	rng    *rand.Rand
	serial int
	tasks  []*Task
	// settled is when each machine last logged that, unless it has had trouble since.
	settled map[*Machine]settling
	diary   []string
	// sharers were seen to hold their names, so that a complete answer must hear them from then on.
	sharers map[string]bool
	// unheard is the first complete answer that did not.
	unheard error
}

type settling struct {
	at      time.Duration
	present []roster.ID
}

func newWorld(sizes replica.Sizes, seed uint64, servers, ids int) *world {
	w := &world{Cluster: New(sizes, seed), rng: random.New(seed, "world", 0), settled: map[*Machine]settling{}, sharers: map[string]bool{}}
	w.operations = map[replica.Name][]porcupine.Operation{}
	for id := range ids {
		w.names = append(w.names, replica.Name{Publisher: "a", ID: fmt.Sprint(id)}, replica.Name{Publisher: "b", ID: fmt.Sprint(id)})
	}
	for range servers {
		w.grow()
	}
	return w
}

func (w *world) grow() *Machine {
	m := w.Add()
	m.Log = listener{w, m}
	m.Start()
	return m
}

// listener takes a machine's log.
type listener struct {
	*world
	machine *Machine
}

func (listener) Enabled(context.Context, slog.Level) bool { return true }
func (l listener) WithAttrs([]slog.Attr) slog.Handler     { return l }
func (l listener) WithGroup(string) slog.Handler          { return l }

func (l listener) Handle(_ context.Context, r slog.Record) error {
	var attrs []slog.Attr
	r.Attrs(func(a slog.Attr) bool {
		attrs = append(attrs, a)
		return true
	})
	l.tell("%d: %s %v", slices.Index(l.Machines, l.machine), r.Message, attrs)
	if r.Message == "settled" {
		l.settled[l.machine] = settling{l.Now(), l.machine.Server.State().Present()}
		if name := l.machine.Server.Publisher; name != "" {
			l.sharers[name] = true
		}
	} else if r.Level >= slog.LevelWarn {
		delete(l.settled, l.machine)
	}
	return nil
}

func (w *world) tell(format string, args ...any) {
	w.diary = append(w.diary, fmt.Sprint(w.Now(), " ", fmt.Sprintf(format, args...)))
}

func (w *world) up() []*Machine {
	return slices.DeleteFunc(slices.Clone(w.Machines), func(m *Machine) bool { return m.Server == nil })
}

// settle waits until these machines, and no others, are present and have all that they should.
func (w *world) settle(machines ...*Machine) error {
	isSettled := func(m *Machine) bool {
		return m.Server != nil && m.Server.IsAdmitted() && len(w.settled[m].present) == len(machines) &&
			m.Server.State().IsSettled() && len(m.Server.State().Present()) == len(machines)
	}
	if !w.RunUntil(2*time.Minute, func() bool { return !slices.ContainsFunc(machines, func(m *Machine) bool { return !isSettled(m) }) }) {
		return fmt.Errorf("%w: %d servers never settle", errStuck, len(machines))
	}
	return nil
}

// job is a client's run, and how it ended.
type job struct {
	*Task
	err      error
	answer   replica.Answer
	outcome  replica.Outcome
	gathered []replica.Gathered
}

const timeout = 15 * time.Second

func (w *world) start(entrance *Machine, run func(*job, *replica.Client)) *job {
	j := new(job)
	j.Task = w.Go(entrance, timeout, func(c *replica.Client) { run(j, c) })
	w.tasks = append(w.tasks, j.Task)
	return j
}

func (w *world) await(j *job) *job {
	if !w.RunUntil(time.Hour, func() bool { return j.IsOver }) {
		j.err = fmt.Errorf("%w: a client never ends", errStuck)
	}
	return j
}

func (w *world) close() {
	for _, t := range w.tasks {
		t.Kill()
	}
}

func (w *world) newVersion(colours, cells uint8) version {
	w.serial++
	return version{w.serial, colours, cells}
}

// publish gives ids their versions, of which the zero value deletes.
func (w *world) publish(entrance *Machine, publisher string, versions map[string]version, mirror bool) *job {
	changes := replica.Changes{Publisher: publisher, Mirror: mirror}
	var touched []replica.Name
	for _, name := range w.names {
		v, isGiven := versions[name.ID]
		switch {
		case name.Publisher != publisher || !isGiven && !mirror:
			continue
		case v.serial != 0:
			changes.Put = append(changes.Put, v.document(name.ID))
		case !mirror:
			changes.Delete = append(changes.Delete, name.ID)
		}
		touched = append(touched, name)
	}
	start := w.Now()
	return w.start(entrance, func(j *job, c *replica.Client) {
		j.outcome, j.err = c.Publish(changes, func(int) {})
		w.tell("publishing as %s since %v: %v", publisher, start, j.err)
		if j.err == nil && len(changes.Put) > 0 {
			w.resolve(publisher, start, w.Now())
		}
		for _, name := range touched {
			if mirror { // one that loses its turn writes again what another run has changed meanwhile
				w.note(name, earlier(versions[name.ID]), start, w.Now())
			}
			if j.err == nil {
				w.note(name, versions[name.ID], start, w.Now())
			} else {
				w.note(name, doubt(versions[name.ID]), start, w.Now())
			}
		}
	})
}

func (w *world) ask(entrance *Machine, q question) *job {
	start := w.Now()
	return w.start(entrance, func(j *job, c *replica.Client) {
		if j.err = c.Look(); j.err == nil {
			j.answer, j.err = c.Search(q.query())
		}
		if j.err == nil && j.answer.Complete {
			w.saw(q, j.answer.Matches, start, w.Now())
			if q.count && q.word != "" {
				w.checkTotal(c, q, j.answer, start)
			}
		}
	})
}

// checkTotal asks for all the matches at the same moment. A client moves on to another only after some seconds.
func (w *world) checkTotal(c *replica.Client, q question, counted replica.Answer, start time.Duration) {
	q.top = 0
	all, err := c.Search(q.query())
	if err == nil && all.Complete && w.Now()-start < time.Second && (!counted.IsCounted || counted.Total != len(all.Matches)) {
		w.faults = append(w.faults, fmt.Errorf("%w: at %v, %+v counted %+v, but found %d", errWrong, start, q, counted, len(all.Matches)))
	}
}

// askAll puts every kind of question, and needs all answers to be complete.
func (w *world) askAll(entrance *Machine) error {
	questions := []question{{word: "all", withRows: true}, {word: "all"}, {cells: 0xf}}
	for _, colour := range colours {
		questions = append(questions, question{word: colour})
	}
	var jobs []*job
	for _, q := range questions {
		jobs = append(jobs, w.ask(entrance, q))
	}
	for _, j := range jobs {
		if w.await(j); j.err != nil || !j.answer.Complete {
			return errors.Join(fmt.Errorf("%w: an answer is not complete", errStuck), j.err)
		}
	}
	return nil
}
