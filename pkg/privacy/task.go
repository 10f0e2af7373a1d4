package privacy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/wire"
)

// Query is a computation that sees the nodes' data only through noisy sums. Its stages S are public, and never
// changed once made. Only Sums may touch the data, and two calls of it never overlap.
type Query[S Stage] interface {
	Start() S
	// Size is how many sums a stage asks for, and Share the part of the whole budget that they are to cost.
	Size(S) int
	Share(S) float64
	// Sums are those of this node. Adding or removing any one vector must move them by a length of at most 1.
	Sums(S) []float64
	// Next returns the stage that follows. An error ends the run on all nodes.
	Next(S, Estimate) (S, error)
	// Limits bounds the Size of all stages, and their bytes.
	Limits() (sums, bytes int)
	// DecodeStage must refuse whatever the other methods could not take.
	DecodeStage(*wire.Decoder) S
}

// Stage is a Query's state.
type Stage interface {
	wire.Message
	Final() bool
}

// Estimate is the outcome of a round.
type Estimate struct {
	// Sums are those of so many Nodes together. The noise in each has this Variance.
	Sums     []float64
	Nodes    int
	Variance float64
	// Names has the sums of a Lister. Each is that of the nodes on which the name is common.
	Names map[string]float64
	// Least is the variance of a round that cost these nodes their whole budgets. A share s has Least/s.
	Least float64
	// Left is the share of the budget that later rounds may have.
	Left float64
}

// Shortage is the error of a run whose noise would add too much to the error. advice is what else would work, if anything.
func Shortage(cause, advice string) error {
	const trust = "a larger --epsilon, or --epsilon inf among peers that trust each other"
	if advice != "" {
		advice += ", "
	}
	return fmt.Errorf("there is too little data to train privately: %s; use %s%s", cause, advice, trust)
}

// MaxExcess is the share of the error that noise may add.
const MaxExcess = 0.15

// NewTask makes a node's gossip.Codec, whose states are of the type *State[S].
func NewTask[S Stage](q Query[S], epsilon float64, ledger Ledger) gossip.Codec {
	budget := Budget(epsilon)
	return &task[S]{q, budget, (1 - ledger.Prior().share) * budget, ledger}
}

type task[S Stage] struct {
	query Query[S]
	// budget is that of the ledger, and allowance the part for this task. A Query's shares are of that.
	budget, allowance float64
	ledger            Ledger
}

// State is a Stage, and what it took to get there.
type State[S Stage] struct {
	Stage S
	Account
	// left is the share of the budget that the rounds so far did not ask for.
	left float64
	// failure, if not empty, ended the run at Stage.
	failure string
	// size is the Query's for Stage.
	size int
}

// Account says what a run has spent.
type Account struct {
	Rounds int
	// Cost is the most that any node has spent.
	Cost float64
	// Abstained is the most nodes that sat out any one round, as they could not pay for it.
	Abstained int
}

// Epsilon is what the Cost amounts to, rounded up.
func (a Account) Epsilon() float64 {
	const digits = 1e3
	return math.Ceil(Epsilon(a.Cost)*digits) / digits
}

// spender is a State of any Stage.
type spender interface {
	account() (spent Account, left float64)
}

func (s *State[S]) account() (Account, float64) { return s.Account, s.left }

// AccountOf gives that of a state, if it is a private task's, or a gossip.Sequence's of such.
func AccountOf(state gossip.State) (a Account, isPrivate bool) {
	if sequence, isSequence := state.(*gossip.SequenceState); isSequence {
		state = sequence.Latest()
	}
	s, isPrivate := state.(spender)
	if isPrivate {
		a, _ = s.account()
	}
	return a, isPrivate
}

// Final implements gossip.State.
func (s *State[S]) Final() bool { return s.failure != "" || s.Stage.Final() }

// Step implements gossip.State.
func (*State[S]) Step() gossip.Step { return nil }

// Outcome gives the last stage of a task from NewTask, or the error that ended it.
func Outcome[S Stage](final gossip.State) (S, Account, error) {
	s := final.(*State[S])
	if s.failure != "" {
		return s.Stage, s.Account, errors.New(s.failure)
	}
	return s.Stage, s.Account, nil
}

func (t *task[S]) Start() gossip.State {
	return t.sized(State[S]{Stage: t.query.Start(), Account: t.ledger.Prior().account, left: 1})
}

func (t *task[S]) sized(s State[S]) *State[S] {
	if !s.Final() {
		s.size = t.query.Size(s.Stage)
	}
	return &s
}

func (t *task[S]) shareOf(s *State[S]) float64 { return min(t.query.Share(s.Stage), s.left) }

const (
	// Noisy sums are rounded to whole steps. That hides the low bits of floats, which can give their noise
	// away (Mironov, 2012), and makes totals the same in any order.
	stepsPerUnit = 16
	// sensitivity allows for the rounding in a Query's own sums.
	sensitivity = 1.001
)

func (t *task[S]) Measure(current gossip.State) gossip.Report {
	s := current.(*State[S])
	question := fmt.Sprintf("%x", sha256.Sum256(wire.Append(slices.Clip(t.ledger.Prior().outcome), s.Stage)))
	cost, isPaid := t.ledger.Charges()[question]
	if !isPaid {
		cost = t.afford(s)
		if cost == 0 || t.ledger.Charge(question, cost) != nil {
			return &report{abstained: 1, cost: t.spent()}
		}
	}
	r := &report{nodes: 1, variance: 1 / cost, cost: t.spent(), steps: make([]int64, s.size)}
	noise, deviation := noiseFor(t.ledger, question, cost), sensitivity/math.Sqrt(cost)
	for i, sum := range t.query.Sums(s.Stage) {
		r.steps[i] = int64(math.Round(stepsPerUnit * (sum + deviation*noise.NormFloat64())))
	}
	if lister, isLister := t.query.(Lister[S]); isLister {
		counts, weight := lister.Names(s.Stage)
		r.names = commonNames(counts, weight, deviation, namesDelta*cost/t.budget, noise)
	}
	r.variance = math.Ceil(r.variance*1024) / 1024 // so that these too add up exactly
	return r
}

func (t *task[S]) spent() float64 { return floats.Sum(slices.Sorted(maps.Values(t.ledger.Charges()))) }

// afford is what this node pays for a new question, or 0. One that has answered others, on the far side of a
// partition or before a restart, spreads what it has left over the rounds to come.
func (t *task[S]) afford(s *State[S]) float64 {
	const (
		leastCover = 0.2 // with less, its noise would do the others more harm than its data does good
		slack      = 1e-9
	)
	// cover is how much it has of what the plan still needs.
	cover := (t.budget - t.spent()) / (t.allowance * s.left)
	switch {
	case !(cover >= leastCover):
		return 0
	case cover > 1-slack/2:
		cover = 1
	}
	return (1 - slack) * cover * t.allowance * t.shareOf(s)
}

func (*task[S]) Merge(_ gossip.State, reports []gossip.Report) gossip.Report {
	total := &report{names: map[string]int64{}}
	for _, r := range reports {
		total.add(r.(*report))
	}
	return total
}

func (t *task[S]) Decide(current gossip.State, reports []gossip.Report) gossip.State {
	s, total := *current.(*State[S]), t.Merge(current, reports).(*report)
	s.left -= t.shareOf(&s)
	s.Account = Account{s.Rounds + 1, max(s.Cost, total.cost), max(s.Abstained, total.abstained)}
	if total.nodes <= total.abstained {
		s.failure = "half of the peers or more have spent this job's privacy budget on retries or restarts; running it again spends a new one"
		return &s
	}
	e := Estimate{Sums: make([]float64, s.size), Nodes: total.nodes, Variance: total.variance, Least: float64(total.nodes) / t.allowance, Left: s.left}
	for i, steps := range total.steps {
		e.Sums[i] = float64(steps) / stepsPerUnit
	}
	e.Names = make(map[string]float64, len(total.names))
	for name, steps := range total.names {
		e.Names[name] = float64(steps) / stepsPerUnit
	}
	next, err := t.query.Next(s.Stage, e)
	if err != nil {
		s.failure = err.Error()
		return &s
	}
	s.Stage = next
	return t.sized(s)
}
