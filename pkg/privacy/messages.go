package privacy

import (
	"encoding/binary"
	"strings"
	"unicode"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/wire"
)

// report is the noisy sums of some nodes. It has none if all of them abstained.
type report struct {
	nodes, abstained int
	// variance is that of the noise in each sum, and cost the most that one of the nodes has spent.
	variance, cost float64
	steps          []int64
	names          map[string]int64
}

func (r *report) add(other *report) {
	r.nodes += other.nodes
	r.abstained += other.abstained
	r.variance += other.variance
	r.cost = max(r.cost, other.cost)
	if r.steps == nil && other.nodes > 0 {
		r.steps = make([]int64, len(other.steps))
	}
	for i, steps := range other.steps {
		r.steps[i] += steps
	}
	for name, steps := range other.names {
		r.names[name] += steps
	}
}

func (r *report) Fits(state gossip.State) bool {
	return r.nodes == 0 || len(r.steps) == state.(interface{ sums() int }).sums()
}

func (s *State[S]) sums() int { return s.size }

// Bounds on the numbers in a message.
const (
	maxCount   = 1 << 30
	maxSteps   = 1 << 54
	maxReal    = 1e30
	maxFailure = 1000
)

func (t *task[S]) MaxMessage() int {
	sums, bytes := t.query.Limits()
	names := t.maxNames() * (MaxNameBytes + 2*binary.MaxVarintLen64)
	return max(sums*binary.MaxVarintLen64+names, bytes+maxFailure)
}

func (t *task[S]) maxNames() int {
	if _, isLister := t.query.(Lister[S]); isLister {
		return MaxNames
	}
	return 0
}

func (r *report) Encode(e *wire.Encoder) {
	e.Uint(uint64(r.nodes))
	e.Uint(uint64(r.abstained))
	e.Float64s(r.variance, r.cost)
	e.Uint(uint64(len(r.steps)))
	for _, steps := range r.steps {
		e.Uint(uint64(steps<<1 ^ steps>>63)) // the sign goes last, so that small numbers are short
	}
	names := Heaviest(r.names, MaxNames)
	e.Strings(names)
	for _, name := range names {
		e.Uint(uint64(r.names[name]))
	}
}

func (t *task[S]) DecodeReport(d *wire.Decoder) gossip.Report {
	r := &report{nodes: d.Int(maxCount), abstained: d.Int(maxCount), variance: d.Float64(0, maxReal), cost: d.Float64(0, 2*t.budget)}
	sums, _ := t.query.Limits()
	r.steps = make([]int64, d.Count(sums, 1))
	for i := range r.steps {
		folded := int64(d.Int(maxSteps))
		r.steps[i] = folded>>1 ^ -(folded & 1)
	}
	r.names = map[string]int64{}
	for _, name := range d.Strings(t.maxNames()) {
		r.names[name] = int64(d.Int(maxSteps))
	}
	d.Require((r.nodes == 0) == (r.variance == 0) && (r.nodes > 0 || len(r.steps) == 0), "the report's parts do not agree")
	return r
}

// Encode implements wire.Message.
func (s *State[S]) Encode(e *wire.Encoder) {
	s.Stage.Encode(e)
	e.Uint(uint64(s.Rounds))
	e.Uint(uint64(s.Abstained))
	e.Float64s(s.Cost, s.left)
	e.String(s.failure)
}

func (t *task[S]) DecodeState(d *wire.Decoder) gossip.State {
	s := State[S]{Stage: t.query.DecodeStage(d)}
	s.Account = Account{Rounds: d.Int(maxCount), Abstained: d.Int(maxCount), Cost: d.Float64(0, 2*t.budget)}
	s.left = d.Float64(0, 1)
	s.failure = string(d.Bytes())
	if !d.Require(!strings.ContainsFunc(s.failure, unicode.IsControl), "the cause of a failure is not plain text") {
		return &s
	}
	return t.sized(s)
}
