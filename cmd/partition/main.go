// Partition deals the rows of a table out to simulated nodes.
package main

import (
	"os"

	"gossipdex/internal/cli"
	"gossipdex/internal/labels"
	"gossipdex/internal/stage/partition"
	"gossipdex/pkg/table"
)

func main() { os.Exit(cli.Main(command())) }

func command() cli.Command {
	options := partition.Options{By: partition.Random, Alpha: 0.5}
	var folder string
	return cli.Command{
		Name:    "partition",
		Summary: "deal the rows of a table out to simulated nodes",
		Args:    "[TABLE…]",
		Example: "extract photos/ | partition --nodes 100 --by label --labels holidays > bags.arrow",
		Traits:  cli.Seeded | cli.ReadsVectors,
		Flags: []cli.Flag{
			cli.Int(&options.Nodes, "nodes", 1, table.MaxNodes, "number of nodes").Required(),
			cli.Choice(&options.By, "by", partition.Methods, "way of sharding"),
			cli.String(&options.Labels, "labels", "RULE", labels.Usage),
			cli.Float(&options.Alpha, "alpha", 1e-9, 1e9, "for dirichlet: the smaller, the fewer nodes share a group"),
			cli.String(&folder, "split", "DIR", "write a file for each node into this folder"),
		},
		Run: func(env *cli.Env) error { return run(env, options, folder) },
	}
}

func run(env *cli.Env, options partition.Options, folder string) error {
	switch {
	case folder != "" && env.OutputPath != "":
		return cli.Usagef("give --split or -o, not both")
	case options.Labels != "" && !env.IsSet("by"):
		options.By = partition.Label
	}
	t, err := env.Open(env.Args...)
	if err != nil {
		return err
	}
	options.Seed = env.Seed
	if options.By == partition.Cluster {
		options.Vectors, err = env.FindVectors(t)
		if err != nil {
			return err
		}
	}
	t, err = partition.Deal(t, options)
	if err != nil {
		return err
	}
	if folder == "" {
		return env.WriteCounting(t, "rows", 0)
	}
	return partition.Split(t, partition.Folder{Path: folder, Nodes: options.Nodes, Format: env.Format(table.Arrow), Create: env.Create})
}
