package train

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gossipdex/internal/random"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/kmeans/distributed"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Limits on the size of a run.
const (
	MaxK = 1 << 20
	// maxCoordinates bounds nodes × K × dimension, as each node holds a few codebooks.
	maxCoordinates = 1 << 30
)

// faultyIterations is about how many simulated faults strike within.
const faultyIterations = 20

// Options says how to learn a codebook.
type Options struct {
	distributed.Config
	Simulation
	// Start, if not nil, holds the words that every node starts from.
	Start *model.Model
	// Trace asks for the figures of every iteration.
	Trace bool
}

// DefaultOptions suit most data.
func DefaultOptions() Options {
	config := distributed.Config{Rules: kmeans.DefaultRules(64), Messages: 23, ShiftRSD: 0.5}
	return Options{Config: config, Simulation: DefaultSimulation()}
}

// Codebook trains a model, and gives its trace if that was asked for. The same data and options give
// the same outcome on any number of cores.
func Codebook(data *Data, o Options) (m *model.Model, trace table.Table, err error) {
	if err := o.learnRecipe(data, o.Seed); err != nil {
		return nil, table.Table{}, err
	}
	if err := o.check(data, o.holders(data)); err != nil {
		return nil, table.Table{}, err
	}
	if err := kmeans.Check(data.all(), o.K); err != nil {
		return nil, table.Table{}, data.Table.Errorf("%w", err)
	}
	history := newHistory(data, o)
	switch {
	case o.IsPrivate():
		if m, err = o.simulatePrivately(data, history); err != nil {
			return nil, table.Table{}, err
		}
	case o.Protocol == Central:
		m = o.central(data, history)
	default:
		m, err = o.simulate(data, history)
	}
	if err == nil {
		err = data.complete(m, o.stage(data, o.settings()))
	}
	if err != nil {
		return nil, table.Table{}, data.Table.Errorf("%w", err)
	}
	if o.Trace {
		trace = history.trace(m)
	}
	return m, trace, nil
}

// complete records how a codebook was learnt on the data, unless float32 was too coarse for its cells.
func (d *Data) complete(m *model.Model, stage table.Stage) error {
	m.Origin, m.Recipe = d.Layout.Origin, d.Layout.Recipe()
	m.Training = m.Training.After(d.recipeCost)
	m.Meta = d.meta(stage)
	m.Meta.Similarity = string(d.metric)
	count, distortion := m.Codebooks[0].Totals()
	if count == 0 || m.IsSpherical() {
		return nil
	}
	return d.Layout.CheckPrecision(distortion / count)
}

// check holds of any share of the vectors.
func (o Options) check(data *Data, holders int) error {
	switch {
	case o.Protocol == nil || o.Protocol != Central && (o.Protocol.NewNode == nil || o.Protocol.Ticks == nil):
		return errors.New("the protocol is missing, or lacks NewNode or Ticks")
	case o.K < 1 || o.K > MaxK || o.Iterations < 1 || o.Messages < 1:
		return fmt.Errorf("k must be from 1 to %d, and iterations and messages at least 1", MaxK)
	case holders*o.K*data.Layout.Dim() > maxCoordinates:
		return data.Table.Errorf("nodes × k × dimension is %d × %d × %d, past the limit of %d", holders, o.K, data.Layout.Dim(), maxCoordinates)
	case o.Network.Encoded && o.Protocol != Lean && o.Protocol != Central:
		return fmt.Errorf("protocol %s has no encoding, as real peers do not run it", o.Protocol)
	case o.IsPrivate() && !slices.Contains(TaskProtocols, o.Protocol):
		return fmt.Errorf("only %v can add noise", TaskProtocols)
	case o.checkEpsilon() != nil:
		return o.checkEpsilon()
	case o.Start != nil && o.Start.Words().Rows() != o.K:
		return fmt.Errorf("%s: it holds %d words, but k is %d", o.Start.Name, o.Start.Words().Rows(), o.K)
	case o.Start != nil:
		return o.Start.VectorType().Accept(data.vectorType())
	}
	return nil
}

// settings are those that do not describe the network.
func (o Options) settings() map[string]any {
	settings := map[string]any{
		"k": o.K, "protocol": o.Protocol.Name, "seed": o.Seed,
		"max_iterations": o.Iterations, "tolerance": o.Tolerance, "shift": o.Shift, "hurry": o.Hurry, "init": o.Start != nil,
	}
	if o.Protocol.UsesMessages {
		settings["messages"] = o.Messages
	}
	if o.Protocol.UsesShiftRSD {
		settings["shift_rsd"] = o.ShiftRSD
	}
	return settings
}

// site is one node of so many that holds all the data.
func (o Options) site(data *Data, nodes int, rng *rand.Rand) distributed.Site {
	site := distributed.Site{Config: o.Config, Vectors: data.all(), Dim: data.Layout.Dim(), Nodes: nodes, Rand: rng}
	if o.Start != nil {
		site.Start = o.Start.Recentred(data.Layout.Origin).Codebooks[0].Words()
	}
	return site
}

func (o Options) central(data *Data, history *history) *model.Model {
	site := o.site(data, 1, random.New(o.Seed, "seeding", 0))
	start := kmeans.Plan{Words: site.Start}
	if o.Start == nil {
		start, _ = o.Rules.Start(site.Vectors, site.Rand) // kmeans.Check found enough
	}
	plan := o.Follow(site.Vectors, start, func(p kmeans.Plan) {
		if p.Iteration > 0 {
			history.record(0, p.Iteration, p.Words, kmeans.Cells{}, model.Training{})
		}
		if o.Progress != nil {
			o.Progress(p.Iteration)
		}
	})
	return &model.Model{Codebooks: []model.Codebook{{Cells: plan.Best}}, Training: model.Training{Iterations: plan.Iteration}}
}

func (o Options) simulate(data *Data, history *history) (*model.Model, error) {
	common := o.site(data, len(data.Nodes), random.New(o.Seed, "seeding", 0))
	if o.Protocol.SharesStart {
		common.Start = common.RandomWords()
	}
	r := o.newRun(data, o.Protocol.Ticks(min(o.Iterations, faultyIterations), o.Messages, common.Nodes), o.Seed)
	tree := r.SpanningTree()
	star := r.Star()
	nodes, live, training := simulate(r, func(i int) distributed.Learner {
		site := common
		site.ID, site.Vectors = uint32(i+1), data.Shards[i]
		site.Rand = random.New(o.Seed, "node", i)
		site.Port, site.Tree, site.Star = r.Port(i), tree[i], star[i]
		if o.Network.Encoded {
			site.Port = r.portFor(i, distributed.NewTask(site, true))
		}
		site.Observe = func(iteration int, words vec.Matrix, own kmeans.Cells) {
			r.reach(i, iteration)
			history.record(i, iteration, words, own, r.costOf(r.Traffic()))
		}
		return o.Protocol.NewNode(site)
	})

	if r.refusal != nil {
		return nil, r.refusal
	}
	m := &model.Model{Training: training}
	liveVectors, missedVectors := 0, 0
	for _, i := range live {
		cells, finished, err := nodes[i].Codebook()
		if err != nil {
			return nil, err
		}
		if !finished {
			m.Training.Stalled++
		}
		m.Codebooks = append(m.Codebooks, model.Codebook{Node: data.Nodes[i], Cells: cells})
		liveVectors += data.Shards[i].Rows()
		if distributed.IsLeftOut(nodes[i]) {
			missedVectors += data.Shards[i].Rows()
		}
	}
	if o.Protocol == Lean && liveVectors > 0 {
		// The counts miss what crashed nodes make up for, and the nodes what a rival codebook lacks.
		uncounted := float64(liveVectors) - floats.Sum(m.Codebooks[0].Count)
		m.Training.LeftOut = max(float64(missedVectors), uncounted) / float64(liveVectors)
	}
	history.settle(m)
	return m, nil
}
