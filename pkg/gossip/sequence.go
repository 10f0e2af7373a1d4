package gossip

import (
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/wire"
)

// Sequence is two tasks as one, where the first's outcome says what the second is. Each state of the second
// carries that outcome along, so a node can join at any time, and rival outcomes are ranked like any states.
type Sequence struct {
	First Codec
	// Then makes the second task, or nil if the outcome allows none. It must give all nodes the same answer.
	// Unless it is for measuring, it must be quick and not touch the node's data.
	Then func(outcome State, isForMeasuring bool) Codec
	// MaxSecondMessage bounds the MaxMessage of any second task.
	MaxSecondMessage int

	// measurer is the second task that Measure made last, after the outcome with this encoding.
	measurer Codec
	measured string
}

// SequenceState is a state of the first task, and after its end one of the second too.
type SequenceState struct {
	First, Second State
	// task is that of the Latest state, for all but measuring.
	task Codec
	// isUnderWay is false while Second is its task's start, which each node makes for itself.
	isUnderWay bool
}

// Latest is the second state, if there is one.
func (s *SequenceState) Latest() State {
	if s.Second != nil {
		return s.Second
	}
	return s.First
}

// Final implements State.
func (s *SequenceState) Final() bool { return s.Latest().Final() }

// Step implements State.
func (*SequenceState) Step() Step { return nil }

// Encode implements wire.Message.
func (s *SequenceState) Encode(e *wire.Encoder) {
	s.First.Encode(e)
	if s.Second != nil && e.Bool(s.isUnderWay) {
		s.Second.Encode(e)
	}
}

// after has the state of the first task, and the start of the second if that follows.
func (q *Sequence) after(first State) *SequenceState {
	if first.Final() {
		if task := q.Then(first, false); task != nil {
			return &SequenceState{First: first, Second: task.Start(), task: task}
		}
	}
	return &SequenceState{First: first, task: q.First}
}

// Start implements Task.
func (q *Sequence) Start() State { return q.after(q.First.Start()) }

// Measure implements Task.
func (q *Sequence) Measure(state State) Report {
	s := state.(*SequenceState)
	if s.Second == nil {
		return openReport{q.First.Measure(s.First)}
	}
	if outcome := string(wire.Marshal(s.First)); outcome != q.measured {
		q.measurer = nil // so that two forms of the data are not held at once
		q.measurer, q.measured = q.Then(s.First, true), outcome
	}
	return openReport{q.measurer.Measure(s.Second)}
}

// Merge implements Task.
func (q *Sequence) Merge(state State, reports []Report) Report {
	s := state.(*SequenceState)
	return openReport{s.task.Merge(s.Latest(), s.openAll(reports))}
}

// Decide implements Task.
func (q *Sequence) Decide(state State, reports []Report) State {
	s := state.(*SequenceState)
	next := s.task.Decide(s.Latest(), s.openAll(reports))
	if s.Second == nil {
		return q.after(next)
	}
	return &SequenceState{First: s.First, Second: next, task: s.task, isUnderWay: true}
}

// MaxMessage implements Codec.
func (q *Sequence) MaxMessage() int { return q.First.MaxMessage() + q.MaxSecondMessage }

// DecodeState implements Codec.
func (q *Sequence) DecodeState(d *wire.Decoder) State {
	first := q.First.DecodeState(d)
	if d.Err() != nil {
		return nil
	}
	s := q.after(first)
	if s.Second != nil && d.Bool() {
		s.Second, s.isUnderWay = s.task.DecodeState(d), true
	}
	return s
}

// DecodeReport implements Codec.
func (*Sequence) DecodeReport(d *wire.Decoder) Report { return sealedReport(slices.Clone(d.Bytes())) }

// openReport is one of either task. It arrives as a sealedReport, as only the state tells how to read it.
type openReport struct{ Report }

type sealedReport []byte

func (r openReport) Encode(e *wire.Encoder) {
	e.Uint(uint64(wire.Size(r.Report)))
	r.Report.Encode(e)
}

func (r openReport) Fits(state State) bool { return r.Report.Fits(state.(*SequenceState).Latest()) }

func (r sealedReport) Encode(e *wire.Encoder) { e.Bytes(r) }

func (r sealedReport) Fits(state State) bool {
	d := wire.NewDecoder(r)
	opened := openReport{state.(*SequenceState).task.DecodeReport(d)}
	return d.Finish() == nil && opened.Fits(state)
}

// openAll takes reports that fit the state.
func (s *SequenceState) openAll(reports []Report) []Report {
	return batch.Map(reports, func(r Report) Report {
		if sealed, isSealed := r.(sealedReport); isSealed {
			return s.task.DecodeReport(wire.NewDecoder(sealed))
		}
		return r.(openReport).Report
	})
}
