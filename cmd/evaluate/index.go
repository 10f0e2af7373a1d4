package main

import (
	"cmp"

	"gossipdex/internal/cli"
	"gossipdex/internal/metrics"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

func indexCommand() cli.Command {
	return reporting(cli.Command{
		Name:    "index",
		Summary: "what an index stores, how evenly, and what publishing cost",
		Args:    "[INDEX]",
		Example: "fcindex --nodes 1000 articles.jsonl | evaluate index",
	}, func(env *cli.Env) (metrics.Figures, table.Meta, error) {
		if len(env.Args) > 1 {
			return nil, table.Meta{}, cli.Usagef("name one index")
		}
		file, err := env.OpenSeekable(cmp.Or(append(env.Args, ingest.Stdin)...), fcindex.Accept)
		if err != nil {
			return nil, table.Meta{}, err
		}
		index, err := fcindex.Open(file)
		if err != nil {
			return nil, table.Meta{}, err
		}
		figures, err := metrics.Index(index)
		return figures, file.Meta, err
	})
}
