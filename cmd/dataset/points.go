package main

import (
	"gossipdex/datasets/points"
	"gossipdex/internal/cli"
	"gossipdex/pkg/table"
)

func gaussiansCommand() cli.Command {
	g := points.Gaussians{Nodes: 10, RowsPerNode: 500, Dim: 2, Components: 3, Spread: 1}
	return cli.Command{
		Name:    "gaussians",
		Summary: "the gossip paper's mixtures: each node has normal laws of its own",
		Example: "dataset synth gaussians --nodes 100 | gossiptrain kmeans -k 64 > codebook.arrow",
		Traits:  cli.Seeded,
		Flags: []cli.Flag{
			cli.Int(&g.Nodes, "nodes", 1, table.MaxNodes, "number of nodes"),
			cli.Int(&g.RowsPerNode, "rows-per-node", 1, 1<<30, "vectors on each node"),
			cli.Int(&g.Dim, "dim", 1, 1<<16, "dimension"),
			cli.Int(&g.Components, "components", 1, 1000, "most laws on a node"),
			cli.Float(&g.Spread, "spread", 0, 1e6, "typical standard deviation of a law; means lie between 0 and 100"),
		},
		Run: func(env *cli.Env) error {
			g.Seed = env.Seed
			return writePoints(env, g.Table(), g.Nodes*g.RowsPerNode)
		},
	}
}

func censusCommand() cli.Command {
	c := points.Census{Rows: points.CensusRows}
	return cli.Command{
		Name:    "census",
		Summary: "a table with Census90's shape: a caseid and 68 small whole numbers a row",
		Example: "dataset synth census -o census.csv",
		Traits:  cli.Seeded,
		Flags:   []cli.Flag{cli.Int(&c.Rows, "rows", 1, 1<<30, "number of rows")},
		Run: func(env *cli.Env) error {
			c.Seed = env.Seed
			return writePoints(env, c.Table(), c.Rows)
		},
	}
}

func writePoints(env *cli.Env, t table.Table, rows int) error {
	if len(env.Args) > 0 {
		return cli.Usagef("it takes no arguments; -o names the output")
	}
	return env.WriteCounting(t, "rows", rows)
}
