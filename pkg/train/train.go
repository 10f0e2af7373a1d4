// Package train learns one codebook from vectors that are spread over a network.
//
// Each protocol is a gossip.Node, which sees only its own vectors and the messages that reach it.
// Codebook runs one node for each shard on the simulator.
package train

import (
	"fmt"
	"slices"

	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/model"
	"gossipdex/pkg/random"
	"gossipdex/pkg/sim"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Limits on the size of a run.
const (
	MaxK = 1 << 20
	// maxCoordinates bounds nodes × K × dimension, as each node holds a few codebooks.
	maxCoordinates = 1 << 30
)

// Options says how to train.
type Options struct {
	kmeans.Rules
	Protocol Protocol
	// Messages is the paper's M: how many a node sends in an iteration.
	Messages int
	// ShiftRSD is the paper's σ: how unevenly the error may lie over the cells without a shift.
	ShiftRSD float64
	// Start, if not nil, holds the words that every node starts from.
	Start   *model.Model
	Network sim.Conditions
	// Progress, if not nil, is told each time that the first node ends an iteration.
	Progress func(iteration int)
}

// DefaultOptions suit most data.
func DefaultOptions() Options {
	return Options{
		Rules:    kmeans.Rules{K: 64, Iterations: 100, Tolerance: 1e-4, Shift: true, Seed: 1},
		Protocol: Paper, Messages: 23, ShiftRSD: 0.5,
	}
}

// Codebook trains a model. The same data and options give the same model on any number of cores.
func Codebook(data *Data, o Options) (*model.Model, error) {
	if err := o.check(data); err != nil {
		return nil, err
	}
	run := simulate
	if o.Protocol == Central {
		run = central
	}
	m, err := run(data, o)
	if err != nil {
		return nil, data.Table.Errorf("%w", err)
	}
	m.Meta = table.Meta{Stages: data.Table.Meta.Stages, Space: data.Layout.Space}.After(table.Stage{Command: "gossiptrain", Settings: o.settings(data)})
	return m, nil
}

func (o Options) check(data *Data) error {
	holders := len(data.Nodes)
	if o.Protocol == Central {
		holders = 1
	}
	switch {
	case o.Protocol != Central && protocols[o.Protocol].newNode == nil:
		return fmt.Errorf("unknown protocol %q", o.Protocol)
	case o.K < 1 || o.K > MaxK || o.Iterations < 1 || o.Messages < 1:
		return fmt.Errorf("k must be from 1 to %d, and iterations and messages at least 1", MaxK)
	case holders*o.K*data.Layout.Dim() > maxCoordinates:
		return data.Table.Errorf("nodes × k × dimension is %d × %d × %d, past the limit of %d", holders, o.K, data.Layout.Dim(), maxCoordinates)
	case o.Start != nil && o.Start.Words().Rows() != o.K:
		return fmt.Errorf("%s: it holds %d words, but k is %d", o.Start.Name, o.Start.Words().Rows(), o.K)
	case o.Start != nil:
		if err := o.Start.Accept(data.Table, data.Layout); err != nil {
			return err
		}
	}
	if err := kmeans.CheckDistinct(data.all(), o.K); err != nil {
		return data.Table.Errorf("%w", err)
	}
	return nil
}

func (o Options) settings(data *Data) map[string]any {
	settings := map[string]any{
		"k": o.K, "protocol": o.Protocol, "nodes": len(data.Nodes), "seed": o.Seed,
		"max_iterations": o.Iterations, "tolerance": o.Tolerance, "shift": o.Shift, "init": o.Start != nil,
	}
	if protocols[o.Protocol].averages {
		settings["messages"], settings["shift_rsd"] = o.Messages, o.ShiftRSD
	}
	return settings
}

// start returns a copy of the words in Start, or those that draw gives.
func (o Options) start(draw func() vec.Matrix) vec.Matrix {
	if o.Start == nil {
		return draw()
	}
	words := o.Start.Words()
	words.Floats = slices.Clone(words.Floats)
	return words
}

// central is the reference that gathers all the vectors on one machine.
func central(data *Data, o Options) (*model.Model, error) {
	all := data.all()
	var err error
	start := o.start(func() (words vec.Matrix) {
		words, err = kmeans.Seed(all, o.K, random.New(o.Seed, "seeding", 0))
		return words
	})
	if err != nil {
		return nil, err
	}
	plan := o.Run(all, start, func(p kmeans.Plan) {
		if o.Progress != nil {
			o.Progress(p.Iteration)
		}
	})
	return &model.Model{Codebooks: []model.Codebook{{Cells: plan.Best}}, Training: model.Training{Iterations: plan.Iteration}}, nil
}
