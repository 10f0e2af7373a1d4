package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/metrics"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/table"
)

func precisionCommand() cli.Command {
	var truthPaths []string
	return reporting(cli.Command{
		Name:    "precision",
		Summary: "compare the results of a search with a plain scan",
		Args:    "[RESULTS…]",
		Example: "fcquery --index index.arrow --queries queries.jsonl | evaluate precision --truth articles.jsonl",
		Traits:  cli.ReadsTables,
		Flags: []cli.Flag{
			cli.Strings(&truthPaths, "truth", "FILE", "the documents that were indexed, which --id-column and --header describe, or the results of a full scan; may repeat").Required(),
		},
	}, func(env *cli.Env) (metrics.Figures, table.Meta, error) {
		results, err := env.OpenSide(env.Args...)
		if err != nil {
			return nil, table.Meta{}, err
		}
		documents, err := env.Open(truthPaths...)
		if err != nil {
			return nil, table.Meta{}, err
		}
		if metrics.IsResults(documents) {
			figures, err := metrics.PrecisionAgainst(results, documents)
			return figures, results.Meta, err
		}
		truth, err := fcindex.ReadDocuments(documents)
		if err != nil {
			return nil, table.Meta{}, err
		}
		figures, err := metrics.Precision(results, truth)
		return figures, results.Meta, err
	})
}
