// Package train learns one codebook from vectors that are spread over a network.
//
// Each protocol is a gossip.Node, which sees only its own vectors and the messages that reach it.
// Codebook runs one node for each shard on the simulator.
package train

import (
	"fmt"
	"maps"
	"slices"

	"gossipdex/internal/random"
	"gossipdex/internal/sim"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Limits on the size of a run.
const (
	MaxK = 1 << 20
	// maxCoordinates bounds nodes × K × dimension, as each node holds a few codebooks.
	maxCoordinates = 1 << 30
	// minMagnitude is what some coordinate must reach, so that squared distances do not vanish in float32.
	minMagnitude = 1e-15
)

// Options says how to train.
type Options struct {
	kmeans.Rules
	Protocol Protocol
	// Messages is the paper's M: how many a node sends in an iteration.
	Messages int
	// ShiftRSD is the paper's σ: how unevenly the error may lie over the cells without a shift.
	ShiftRSD float64
	// MinCell is the fewest of a node's vectors that any statistic in a message may rest on.
	// Lean, Master and Tree honour it.
	MinCell int
	// Start, if not nil, holds the words that every node starts from.
	Start   *model.Model
	Network sim.Conditions
	// Trace asks for the figures of every iteration.
	Trace bool
	// Progress, if not nil, is told each time that the first node ends an iteration.
	Progress func(iteration int)
}

// DefaultOptions suit most data.
func DefaultOptions() Options {
	return Options{
		Rules:    kmeans.Rules{K: 64, Iterations: 200, Tolerance: 1e-4, Shift: true, Seed: 1},
		Protocol: Lean, MinCell: 1, Messages: 23, ShiftRSD: 0.5,
		Network: sim.Conditions{Graph: sim.Complete, Degree: 6, Slowness: 10, PartitionTicks: 300},
	}
}

// Codebook trains a model, and gives its trace if that was asked for. The same data and options give
// the same outcome on any number of cores.
func Codebook(data *Data, o Options) (m *model.Model, trace table.Table, err error) {
	if err := o.check(data); err != nil {
		return nil, table.Table{}, err
	}
	watch := newObserver(data, o)
	if o.Protocol == Central {
		m = central(data, o, watch)
	} else if m, err = simulate(data, o, watch); err != nil {
		return nil, table.Table{}, err
	}
	m.Meta = table.Meta{Stages: data.Table.Meta.Stages, Space: data.Layout.Space}.After(table.Stage{Command: "gossiptrain", Settings: o.settings(data)})
	if o.Trace {
		trace = watch.trace(m)
	}
	return m, trace, nil
}

func (o Options) check(data *Data) error {
	holders := len(data.Nodes)
	if o.Protocol == Central {
		holders = 1
	}
	if err := o.checkWords(data, holders); err != nil {
		return err
	}
	if err := kmeans.CheckDistinct(data.all(), o.K); err != nil {
		return data.Table.Errorf("%w", err)
	}
	if isTiny(data.all()) {
		return data.Table.Errorf("all its coordinates are within ±%g, too small to measure distances by; scale them up", minMagnitude)
	}
	return nil
}

// isTiny reports whether some coordinates are not zero, but none reaches minMagnitude.
func isTiny(data vec.Blocks) (tiny bool) {
	for _, block := range data {
		for _, v := range block.Floats {
			if max(v, -v) >= minMagnitude {
				return false
			}
			tiny = tiny || v != 0
		}
	}
	return tiny
}

// checkWords is the part of check that holds of any share of the vectors.
func (o Options) checkWords(data *Data, holders int) error {
	switch {
	case !slices.Contains(Protocols, o.Protocol):
		return fmt.Errorf("unknown protocol %q", o.Protocol)
	case o.K < 1 || o.K > MaxK || o.Iterations < 1 || o.Messages < 1:
		return fmt.Errorf("k must be from 1 to %d, and iterations and messages at least 1", MaxK)
	case holders*o.K*data.Layout.Dim() > maxCoordinates:
		return data.Table.Errorf("nodes × k × dimension is %d × %d × %d, past the limit of %d", holders, o.K, data.Layout.Dim(), maxCoordinates)
	case o.MinCell > 1 && !o.Protocol.CanWithhold():
		return fmt.Errorf("protocol %s cannot withhold small cells", o.Protocol)
	case o.Start != nil && o.Start.Words().Rows() != o.K:
		return fmt.Errorf("%s: it holds %d words, but k is %d", o.Start.Name, o.Start.Words().Rows(), o.K)
	case o.Start != nil:
		return o.Start.Accept(data.Table, data.Layout)
	}
	return nil
}

func (o Options) settings(data *Data) map[string]any {
	settings := o.ruleSettings()
	if settings["nodes"] = len(data.Nodes); o.Protocol != Central {
		maps.Copy(settings, o.Network.Settings())
	}
	return settings
}

// ruleSettings is the settings that do not describe the network.
func (o Options) ruleSettings() map[string]any {
	settings := map[string]any{
		"k": o.K, "protocol": o.Protocol, "seed": o.Seed,
		"max_iterations": o.Iterations, "tolerance": o.Tolerance, "shift": o.Shift, "init": o.Start != nil,
	}
	if o.Protocol.UsesMessages() {
		settings["messages"] = o.Messages
	}
	if o.Protocol.CanWithhold() {
		settings["min_cell"] = o.MinCell
	}
	if o.Protocol.averages() {
		settings["shift_rsd"] = o.ShiftRSD
	}
	return settings
}

// central is the reference that gathers all the vectors on one machine.
func central(data *Data, o Options, watch *observer) *model.Model {
	all := data.all()
	if o.Start == nil {
		words, _ := kmeans.Seed(all, o.K, random.New(o.Seed, "seeding", 0)) // check found enough
		o.Start = model.OfWords(words)
	}
	plan := o.Run(all, o.Start.Words(), func(p kmeans.Plan) { watch.see(0, p.Iteration, p.Words, kmeans.Cells{}) })
	return &model.Model{Codebooks: []model.Codebook{{Cells: plan.Best}}, Training: model.Training{Iterations: plan.Iteration}}
}
