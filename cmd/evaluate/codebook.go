package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/metrics"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

func codebookCommand() cli.Command {
	var modelPath string
	sample := 32
	return reporting(cli.Command{
		Name:    "codebook",
		Summary: "error of a codebook on data, agreement between nodes, and the cost of training",
		Args:    "[BAGS… | VECTORS…]",
		Example: "evaluate codebook --model codebook.arrow bags.arrow",
		Traits:  cli.ReadsVectors,
		Flags: []cli.Flag{
			cli.String(&modelPath, "model", "FILE", "the codebook").Required(),
			cli.Int(&sample, "sample", 1, table.MaxNodes, "how many nodes' codebooks mqe and pmm are averaged over"),
		},
	}, func(env *cli.Env) (metrics.Figures, table.Meta, error) {
		m, err := cli.Load(env, modelPath, model.Read)
		if err != nil {
			return nil, table.Meta{}, err
		}
		data, layout, err := env.OpenVectors()
		if err != nil {
			return nil, table.Meta{}, err
		}
		figures, err := metrics.OfCodebook(m, data, layout, sample)
		return figures, data.Meta.After(m.Meta.Stages...), err
	})
}
