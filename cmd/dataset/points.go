package main

import (
	"gossipdex/datasets/points"
	"gossipdex/internal/cli"
	"gossipdex/pkg/table"
)

// generating completes a subcommand that streams a made-up table of known length.
func generating(c cli.Command, generate func(seed uint64) (t table.Table, rows int)) cli.Command {
	c.Traits = cli.Seeded
	c.Run = func(env *cli.Env) error {
		if len(env.Args) > 0 {
			return cli.Usagef("it takes no arguments; -o names the output")
		}
		t, rows := generate(env.Seed)
		return env.WriteCounting(t, "rows", rows)
	}
	return c
}

func gaussiansCommand() cli.Command {
	g := points.Gaussians{Nodes: 10, RowsPerNode: 500, Dim: 2, Components: 3, Spread: 1}
	return generating(cli.Command{
		Name:    "gaussians",
		Summary: "the gossip paper's mixtures: each node has Gaussians of its own",
		Example: "dataset synth gaussians --nodes 100 | gossiptrain kmeans -k 64 > codebook.arrow",
		Details: `Writes id, vector, label and node, ready for gossiptrain. Each Gaussian has a random mean and covariance.`,
		Flags: []cli.Flag{
			cli.Int(&g.Nodes, "nodes", 1, table.MaxNodes, "number of nodes"),
			cli.Int(&g.RowsPerNode, "rows-per-node", 1, 1<<30, "vectors on each node"),
			cli.Int(&g.Dim, "dim", 1, 1<<16, "numbers in each vector"),
			cli.Int(&g.Components, "components", 1, 1000, "most Gaussians on a node"),
			cli.Float(&g.Spread, "spread", 0, 1e6, "typical standard deviation of a Gaussian; means lie between 0 and 100"),
		},
	}, func(seed uint64) (table.Table, int) {
		g.Seed = seed
		return g.Table(), g.Nodes * g.RowsPerNode
	})
}

func censusCommand() cli.Command {
	c := points.Census{Rows: points.CensusRows}
	return generating(cli.Command{
		Name:    "census",
		Summary: "a table with Census90's shape: a caseid and 68 small whole numbers a row",
		Example: "dataset synth census -o census.csv",
		Flags:   []cli.Flag{cli.Int(&c.Rows, "rows", 1, 1<<30, "number of rows")},
	}, func(seed uint64) (table.Table, int) {
		c.Seed = seed
		return c.Table(), c.Rows
	})
}

func signaturesCommand() cli.Command {
	s := points.Signatures{Rows: 100_000, Dim: 128, Clusters: 1000, Spread: 1}
	return generating(cli.Command{
		Name:    "signatures",
		Summary: "clustered signatures of a byte a coordinate, to try search by likeness at any size",
		Example: "dataset synth signatures --rows 1000000 -o signatures.arrow",
		Flags: []cli.Flag{
			cli.Int(&s.Rows, "rows", 1, 1<<30, "number of signatures; fewer are the first rows of more"),
			cli.Int(&s.Dim, "dim", 2, 1024, "numbers in each vector, up to 1,024"),
			cli.Int(&s.Clusters, "clusters", 1, 100_000, "number of clusters, which are of uneven size"),
			cli.Float(&s.Spread, "spread", 0, 1e6, "standard deviation within a cluster, where that of the centres is 1; larger makes search harder"),
		},
	}, func(seed uint64) (table.Table, int) {
		s.Seed = seed
		return s.Table(), s.Rows
	})
}
