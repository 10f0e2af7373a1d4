package main

import (
	"gossipdex/datasets/descriptions"
	"gossipdex/internal/cli"
	"gossipdex/internal/stage/fcindex"
)

func queriesCommand() cli.Command {
	const mostQueries = 10_000_000
	count, lengths := 30, descriptions.Lengths{Fewest: 5, Most: 10}
	return cli.Command{
		Name:    "queries",
		Summary: "queries drawn from the keywords of any documents; by default, as in FreeCore's paper",
		Args:    "[DOCUMENTS…]",
		Example: "dataset synth queries --queries 1000 articles.jsonl -o queries.jsonl",
		Traits:  cli.Seeded | cli.ReadsTables,
		Flags:   append([]cli.Flag{cli.Int(&count, "queries", 1, mostQueries, "number of queries")}, lengthFlags(&lengths, "query")...),
		Run: func(env *cli.Env) error {
			if err := settleLengths(env, &lengths); err != nil {
				return err
			}
			t, err := env.Open(env.Args...)
			if err != nil {
				return err
			}
			documents, err := fcindex.ReadDocuments(t)
			if err != nil {
				return err
			}
			queries, err := descriptions.Queries(documents.Keywords, count, lengths, env.Seed)
			if err != nil {
				return t.Errorf("%w", err)
			}
			return env.Write(queries)
		},
	}
}
