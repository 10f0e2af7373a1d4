package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/metrics"
	"gossipdex/pkg/table"
)

func hopsCommand() cli.Command {
	return reporting(cli.Command{
		Name:    "hops",
		Summary: "what a query cost: hops, messages and bytes",
		Args:    "[RESULTS…]",
		Example: "fcquery --index index.arrow --queries queries.jsonl | evaluate hops",
	}, func(env *cli.Env) (metrics.Figures, table.Meta, error) {
		results, err := env.Open(env.Args...)
		if err != nil {
			return nil, table.Meta{}, err
		}
		figures, err := metrics.Hops(results)
		return figures, results.Meta, err
	})
}
