package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/cli/trainflags"
	"gossipdex/pkg/model"
	"gossipdex/pkg/train"
)

func pcaCommand() cli.Command {
	t := new(training)
	o := trainflags.NewPCA()
	o.Epsilon = train.PeerEpsilon
	return cli.Command{
		Name:    "pca",
		Summary: "learn a principal component analysis (PCA) of all the peers' vectors, for encode project",
		Args:    "[SIGNATURES… | VECTORS…]",
		Example: "peer train pca --dims 128 --key net.key --listen 10.0.0.2:4001 --join 10.0.0.1:4001 --nodes 3 signatures.arrow -o pca.arrow",
		Details: `Reads this peer's signatures or vectors. If they are too few for privacy, all peers stop and say what would work.` + "\n" + trainflags.PCATable,
		Traits:  cli.Seeded | cli.ReadsVectors,
		Flags:   append(t.flags(), o.Flags()...),
		Run: steps[*model.Projection]{
			load: o.Load,
			part: func(data *train.Data) (train.Part[*model.Projection], error) {
				return train.ProjectionPart(data, o.ProjectionOptions, t.Nodes)
			},
			write: func(env *cli.Env, data *train.Data, m *model.Projection) error {
				o.TellError(env, data, m)
				return o.Write(env, data, m)
			},
		}.run(t),
	}
}
