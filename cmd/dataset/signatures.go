package main

import (
	"gossipdex/datasets/points"
	"gossipdex/internal/cli"
)

func signaturesCommand() cli.Command {
	s := points.Signatures{Rows: 100_000, Dim: 128, Clusters: 1000, Spread: 1}
	return cli.Command{
		Name:    "signatures",
		Summary: "clustered signatures of a byte a coordinate, to try search by likeness at any size",
		Example: "dataset synth signatures --rows 1000000 -o signatures.arrow",
		Traits:  cli.Seeded,
		Flags: []cli.Flag{
			cli.Int(&s.Rows, "rows", 1, 1<<30, "number of signatures; fewer are the first rows of more"),
			cli.Int(&s.Dim, "dim", 2, 1024, "dimension"),
			cli.Int(&s.Clusters, "clusters", 1, 100_000, "number of clusters"),
			cli.Float(&s.Spread, "spread", 0, 1e6, "standard deviation within a cluster, where that of the centres is 1"),
		},
		Run: func(env *cli.Env) error {
			s.Seed = env.Seed
			return writePoints(env, s.Table(), s.Rows)
		},
	}
}
