package main

import (
	"cmp"
	"path/filepath"
	"slices"

	"gossipdex/internal/baseline/training"
	"gossipdex/internal/cli"
	"gossipdex/internal/cli/trainflags"
	"gossipdex/internal/files"
	"gossipdex/internal/sim"
	"gossipdex/pkg/kmeans/distributed"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
	"gossipdex/pkg/train"
)

// protocols are the ways to learn a codebook.
var protocols = append([]*train.Protocol{train.Lean, train.Paper, train.Central}, training.Protocols...)

// kmeansOptions are the flags of gossiptrain kmeans.
type kmeansOptions struct {
	trainflags.KMeans
	tracePath string
	targetPMM float64
}

func kmeansCommand() cli.Command {
	o := &kmeansOptions{KMeans: trainflags.KMeans{Options: train.DefaultOptions(), HasAllData: true}}
	return cli.Command{
		Name:    "kmeans",
		Summary: "cluster vectors by k-means, and write the centres as a codebook",
		Args:    "[BAGS… | VECTORS…]",
		Example: "gossiptrain kmeans -k 64 bags.arrow > codebook.arrow\ngossiptrain kmeans --loss 0.2 --crash 0.2 --trace trace.csv bags.arrow > codebook.arrow",
		Details: `Reads any table of vectors, or bags of descriptors from extract. Each value of its node column is a simulated node, and
a file without that column is one node's. --epsilon only shows what privacy would cost: its noise follows from the seed.` + "\n" + trainflags.KMeansTable,
		Traits: cli.Seeded | cli.ReadsVectors,
		Flags: slices.Concat(o.Flags(), []cli.Flag{
			cli.Choice(&o.Protocol, "protocol", protocols,
				"how nodes learn together. lean ends with one codebook on all nodes, for little traffic; central pools the data; paper is the "+
					"gossip paper's; isolated sends nothing; the rest are published rivals. Only lean and central take --epsilon"),
			cli.Int(&o.Messages, "messages", 1, 1000,
				"for paper, neighbours, newscast, epidemic and nikseresht: messages that a node sends in an "+
					"iteration (the paper's M). More bring the nodes closer to agreement"),
			cli.Float(&o.targetPMM, "target-pmm", 1e-6, 1,
				"use --protocol paper, with --messages and --tolerance chosen so that nodes put about this share of "+
					"vectors, or fewer, in different clusters. Well under 0.01 needs more --iterations"),
			cli.Float(&o.ShiftRSD, "shift-rsd", 0, 1e9,
				"for paper, neighbours, newscast and epidemic: shift a centre when the clusters' errors have a "+
					"standard deviation of at least this times their mean (the paper's σ)"),
			cli.String(&o.tracePath, "trace", "FILE",
				"write a row for each iteration here, in the format of the extension: iteration, words, mqe, "+
					"rec, pmm, messages_per_node and bytes_per_node, as in evaluate codebook"),
		}, networkFlags(&o.Network)),
		Run: o.run,
	}
}

// check refuses flags that conflict, and warns of those that the protocol would ignore.
func (o *kmeansOptions) check(env *cli.Env) error {
	if env.IsSet("target-pmm") && !env.IsSet("protocol") {
		o.Protocol = train.Paper
	}
	switch {
	case env.IsSet("target-pmm") && (env.IsSet("messages") || o.Protocol != train.Paper):
		return cli.Usagef("--target-pmm chooses --messages for --protocol paper")
	case o.tracePath == files.Stdin || o.tracePath != "" && filepath.Clean(o.tracePath) == filepath.Clean(env.OutputPath):
		return cli.Usagef("--trace needs a file of its own")
	case env.IsSet("messages") && !o.Protocol.UsesMessages:
		env.Warnf("--messages means nothing to --protocol %s", o.Protocol)
	}
	warnOfIdleNetwork(env, o.Simulation)
	return nil
}

func (o *kmeansOptions) run(env *cli.Env) error {
	if err := o.check(env); err != nil {
		return err
	}
	data, err := o.Load(env)
	if err != nil {
		return err
	}
	var traceFile *files.Output
	o.Trace = o.tracePath != ""
	if o.Trace {
		traceFile, err = env.Create(o.tracePath)
		if err != nil {
			return err
		}
		defer traceFile.Discard()
	}
	m, trace, err := o.train(env, data)
	if err != nil {
		return err
	}
	if o.Trace {
		if err := table.Write(traceFile, cmp.Or(table.FormatOf(o.tracePath), table.Arrow), trace); err != nil {
			return err
		}
		if err := traceFile.Commit(); err != nil {
			return err
		}
	}
	if o.IsPrivate() {
		trainflags.TellError(env, data, m)
	}
	return o.Write(env, data, m)
}

func (o *kmeansOptions) train(env *cli.Env, data *train.Data) (*model.Model, table.Table, error) {
	if o.targetPMM > 0 {
		o.Messages = distributed.MessagesFor(o.targetPMM, len(data.Nodes))
		if !env.IsSet("tolerance") {
			o.Tolerance = min(o.Tolerance, distributed.ToleranceFor(o.targetPMM))
		}
		env.Notef("%d messages an iteration, for %d nodes", o.Messages, len(data.Nodes))
		if o.Network.Graph != sim.Complete || o.Network.Loss > 0 {
			env.Warnf("--target-pmm was fitted on complete graphs without loss; this network may need more")
		}
	}
	progress := env.Progress("iterations", o.Iterations)
	defer progress.Close()
	o.Progress = progress.Set
	m, trace, err := train.Codebook(data, o.Options)
	switch {
	case err != nil:
	case m.Training.Stalled > 0:
		env.Warnf("the run stalled after %d iterations: %d nodes were left waiting for another", m.Training.Iterations, m.Training.Stalled)
	case o.Protocol == train.Lean && !m.Agreed():
		env.Warnf("the nodes did not end with one codebook, as the network kept some of them apart")
	default:
		warnOfLeftOut(env, m.Training)
	}
	return m, trace, err
}
