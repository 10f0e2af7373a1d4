package gossip

import "gossipdex/pkg/wire"

// Task is a computation that goes in steps: every node measures a state on its own data, the reports
// are merged, and the total decides the next state. States and reports are never changed once made.
//
// Its methods run as jobs. Two calls of Measure never overlap; the others may run at any time, and
// must not touch the node's data.
type Task interface {
	// Start is the first state, the same on every node.
	Start() State
	Measure(State) Report
	// Merge joins one or more reports on a state.
	Merge(State, []Report) Report
	// Decide returns the state that follows from one or more reports.
	Decide(State, []Report) State
}

// Restater is a Task that need not wait for a slow node, whose last report stands until it has a newer one.
// Its methods run as part of an event, so they must be quick, and must not touch the node's data.
type Restater interface {
	// Restate estimates, from the report that Measure gave on an older state, the report on this one.
	// It gives nil if that one says too little, and the node is then waited for.
	Restate(old State, report Report, now State) Report
	// StaleShare is the share of the data behind the reports that was restated.
	StaleShare([]Report) float64
}

// Reopener is a Task that can go on after its end, for a node that had no part in it. A task whose steps
// spend something, such as a privacy budget, must not be one.
type Reopener interface {
	// Reopen returns a state that is not final, the same on every node, and has no Step.
	Reopen(final State) State
}

// State is what all nodes must come to share.
type State interface {
	wire.Message
	// Final says that nothing is left to measure.
	Final() bool
	// Step is a short form for a node that holds the state before, or nil.
	Step() Step
}

// Step turns a state into the next, to the same bits on every node.
type Step interface {
	wire.Message
	// Follows reports whether Apply can take the state. Only a faulty sender makes it false.
	Follows(State) bool
	Apply(State) State
}

// Report is what a state gives on some nodes' data.
type Report interface {
	wire.Message
	// Fits reports whether it can be a report on the state. Only a faulty sender makes it false.
	Fits(State) bool
}

// TaskNode is a node that carries out a Task.
type TaskNode interface {
	Node
	State() State
}

// RunAlone carries out a task whose data is all in one place, and returns the final state. If visit is
// not nil, it is called after each step.
func RunAlone(t Task, visit func(steps int, s State)) State {
	state := t.Start()
	for steps := 1; !state.Final(); steps++ {
		state = t.Decide(state, []Report{t.Measure(state)})
		if visit != nil {
			visit(steps, state)
		}
	}
	return state
}

// Config is what a node needs to take part in a Task.
type Config struct {
	// ID tells the node from all others, and stays if it starts again. If it is 0, one is drawn.
	ID   uint32
	Port Port
	Task Task
	// Adopted is told of each state that the node takes up after the first.
	Adopted func(State)
	// MayLeave says that nodes may go away with a final state. It is then never reopened, or they would hold another.
	MayLeave bool
	// Slack is how many more ticks a node waits for an answer before it sends a message again. It is
	// for links that may be slow, but seldom lose anything.
	Slack float64
}

// worker keeps a node's report on its latest state, one job at a time.
type worker struct {
	Config
	state State
	// report is on state, or nil while that is being measured.
	report Report
	// lastReport is the latest that was finished, on lastMeasured.
	lastReport   Report
	lastMeasured State
	isBusy       bool
	// ready is called when report is set.
	ready func()
}

func newWorker(c Config, ready func()) worker {
	return worker{Config: c, state: c.Task.Start(), ready: ready}
}

func (w *worker) adopt(s State) {
	w.state, w.report = s, nil
	w.Adopted(s)
	w.measure()
}

func (w *worker) measure() {
	state := w.state
	if w.isBusy || state.Final() {
		return
	}
	var report Report
	w.isBusy = true
	w.Port.Compute(func() { report = w.Task.Measure(state) }, func() {
		w.isBusy = false
		if _, canRestate := w.Task.(Restater); canRestate {
			w.lastReport, w.lastMeasured = report, state
		}
		if w.state != state {
			w.measure()
			return
		}
		w.report = report
		w.ready()
	})
}

// State is the latest state that the node holds.
func (w *worker) State() State { return w.state }
