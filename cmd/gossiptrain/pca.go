package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/cli/trainflags"
	"gossipdex/pkg/model"
	"gossipdex/pkg/train"
)

func pcaCommand() cli.Command {
	o := trainflags.NewPCA()
	o.HasAllData = true
	return cli.Command{
		Name:    "pca",
		Summary: "learn a principal component analysis (PCA), for encode project",
		Args:    "[SIGNATURES… | VECTORS…]",
		Example: "gossiptrain pca --dims 128 signatures.arrow > pca.arrow",
		Details: `Reads signatures or any table of vectors, and holds them in memory. encode project then shortens vectors with the
result.` + "\n" + trainflags.PCATable,
		Traits: cli.Seeded | cli.ReadsVectors,
		Flags:  append(o.Flags(), simulationFlags(&o.Simulation)...),
		Run: func(env *cli.Env) error {
			data, err := o.Load(env)
			if err != nil {
				return err
			}
			p, err := withProgress(env, &o.Simulation, func() (*model.Projection, error) { return train.Projection(data, o.ProjectionOptions) })
			if err != nil {
				return err
			}
			warnOfLeftOut(env, p.Training)
			if o.IsPrivate() {
				o.TellError(env, data, p)
			}
			return o.Write(env, data, p)
		},
	}
}
