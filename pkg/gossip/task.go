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

// Member is what a node needs to take part in a Task.
type Member struct {
	Port Port
	Task Task
	// Adopted is told of each state that the node takes up after the first.
	Adopted func(State)
	// Slack is how many more ticks a Lottery waits for an answer before it sends a message again. It is
	// for links that may be slow, but seldom lose anything.
	Slack float64
	// Present, if not nil, counts the nodes that the driver knows to be running, this one included.
	// A Lottery then waits for them however slow they are, where it would else take them for gone.
	Present func() int
}

// measurer keeps a node's report on its latest state, one job at a time.
type measurer struct {
	Member
	state State
	// report is on state, or nil while that is being measured.
	report Report
	isBusy bool
	// ready is called when report is set.
	ready func()
}

func (m *measurer) adopt(s State) {
	m.state, m.report = s, nil
	m.Adopted(s)
	m.measure()
}

func (m *measurer) measure() {
	state := m.state
	if m.isBusy || state.Final() {
		return
	}
	var report Report
	m.isBusy = true
	m.Port.Compute(func() { report = m.Task.Measure(state) }, func() {
		if m.isBusy = false; m.state != state {
			m.measure()
			return
		}
		m.report = report
		m.ready()
	})
}

// State is the latest state that the node holds.
func (m *measurer) State() State { return m.state }
