package main

import (
	"gossipdex/pkg/cli"
	"gossipdex/pkg/train"
)

func kmeansCommand() cli.Command {
	o := train.DefaultOptions()
	var startPath string
	return cli.Command{
		Name:    "kmeans",
		Summary: "learn a codebook",
		Args:    "[BAGS… | VECTORS…]",
		Example: "gossiptrain kmeans -k 64 bags.arrow > codebook.arrow",
		Traits:  cli.Seeded | cli.ReadsVectors,
		Flags: []cli.Flag{
			cli.Int(&o.K, "k", 1, train.MaxK, "number of words"),
			cli.Choice(&o.Protocol, "protocol", train.Protocols, "how nodes learn together"),
			cli.Int(&o.Iterations, "iterations", 1, 10_000, "most passes over the data"),
			cli.Float(&o.Tolerance, "tolerance", 0, 1, "share of the error below which a gain counts as none; 0 runs to the cap"),
			cli.String(&startPath, "init", "FILE", "vectors or a codebook to start from"),
			cli.Bool(&o.Shift, "shift", "move words out of local optima"),
			cli.Int(&o.Messages, "messages", 1, 1000, "for paper: how many a node sends in an iteration"),
			cli.Float(&o.ShiftRSD, "shift-rsd", 0, 1e9, "for paper: how unevenly the error may lie over the cells without a shift"),
		},
		Run: func(env *cli.Env) (err error) {
			if startPath != "" {
				if o.Start, err = cli.Load(env, startPath, train.ReadStart); err != nil {
					return err
				}
				if !env.IsSet("k") {
					o.K = o.Start.Words().Rows()
				}
			}
			return trainCodebook(env, o)
		},
	}
}

func trainCodebook(env *cli.Env, o train.Options) error {
	t, layout, err := env.OpenVectors()
	if err != nil {
		return err
	}
	data, err := train.Load(t, layout)
	if err != nil {
		return err
	}
	progress := env.Progress("iterations", o.Iterations)
	o.Seed, o.Progress = env.Seed, progress.Set
	m, err := train.Codebook(data, o)
	progress.Close()
	if err != nil {
		return err
	}
	out, err := m.Table()
	if err != nil {
		return err
	}
	return env.Write(out)
}
