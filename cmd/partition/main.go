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
		Details: `Reads any table, and writes it with a column node, from 0, that says which simulated machine holds each row. gossiptrain
then runs one node for each.`,
		Traits: cli.Seeded | cli.ReadsVectors,
		Flags: []cli.Flag{
			cli.Int(&options.Nodes, "nodes", 1, table.MaxNodes, "number of nodes, up to 1,000,000").Required(),
			cli.Choice(&options.By, "by", partition.Methods,
				"random gives equal shares; label keeps each group of --labels on one node, and is the default with that flag; cluster gives "+
					"each node one k-means cluster, the most uneven case; dirichlet spreads each group unevenly, by --alpha"),
			cli.String(&options.Labels, "labels", "RULE", labels.Usage+"; by default the column label"),
			cli.Float(&options.Alpha, "alpha", 1e-9, 1e9,
				"for dirichlet: the concentration. Small values put a group on few nodes, and large ones spread it evenly"),
			cli.String(&folder, "split", "DIR",
				"instead of -o, write a file for each node into this folder, which must hold no other split. Commands read the folder as one table"),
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
