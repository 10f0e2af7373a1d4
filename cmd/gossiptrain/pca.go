package main

import (
	"gossipdex/pkg/cli"
	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/train"
)

// Tolerances of a PCA. A round of the central one costs no traffic, so it goes on for longer.
const leanTolerance, centralTolerance = 5e-3, 1e-4

// pcaOptions are the flags of gossiptrain pca.
type pcaOptions struct {
	train.ProjectionOptions
	whiten bool
}

func pcaCommand() cli.Command {
	o := &pcaOptions{ProjectionOptions: train.ProjectionOptions{Run: train.DefaultRun(), Dims: 128, Iterations: 50, Tolerance: leanTolerance}}
	return cli.Command{
		Name:    "pca",
		Summary: "learn the principal axes of signatures, for encode project",
		Args:    "[SIGNATURES… | VECTORS…]",
		Example: "gossiptrain pca --dims 128 signatures.arrow > pca.arrow",
		Traits:  cli.Seeded | cli.ReadsVectors,
		Flags: append([]cli.Flag{
			cli.Int(&o.Dims, "dims", 1, train.MaxAxes, "number of axes"),
			cli.Bool(&o.whiten, "whiten", "give all axes the same variance"),
			cli.Float(&o.Whitening, "whitening", 0, 1, "go only this share of the way; --whiten is 1"),
			cli.Choice(&o.Metric, "metric", search.Metrics, "similarity, if not the signatures' own or else cosine"),
			cli.Int(&o.Iterations, "iterations", 2, 10_000, "most passes over the data, after the one for the mean"),
			cli.Float(&o.Tolerance, "tolerance", 0, 1, "share of the variance kept below which a gain counts as none; 0 runs to the cap"),
		}, runFlags(&o.Run)...),
		Run: o.run,
	}
}

func (o *pcaOptions) run(env *cli.Env) error {
	if o.whiten && env.IsSet("whitening") {
		return cli.Usagef("--whiten sets --whitening itself")
	}
	if o.whiten {
		o.Whitening = 1
	}
	if o.Protocol == train.Central && !env.IsSet("tolerance") {
		o.Tolerance = centralTolerance
	}
	t, layout, err := env.OpenVectors()
	if err != nil {
		return err
	}
	if err := (signature.Source{Table: t, Layout: layout}).RequireVectors(); err != nil {
		return err
	}
	data, err := train.Load(t, layout)
	if err != nil {
		return err
	}
	if !env.IsSet("dims") {
		o.Dims = min(o.Dims, layout.Dim())
	}
	p, err := withProgress(env, &o.Run, func() (*model.Projection, error) { return train.Projection(data, o.ProjectionOptions) })
	if err != nil {
		return err
	}
	if p.Rank() < o.Dims {
		env.Warnf("%s: its vectors vary along only %d axes, so the other %d are zero", t.Name, p.Rank(), o.Dims-p.Rank())
	}
	env.Notef("under %s, %d axes keep %.1f%% of the variance", p.Metric(), p.Rank(), 100*p.Kept())
	return write(env, p)
}
