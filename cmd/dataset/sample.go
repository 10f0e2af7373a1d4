package main

import (
	"gossipdex/datasets/sample"
	"gossipdex/internal/cli"
)

func sampleCommand() cli.Command {
	rows := 10_000
	return cli.Command{
		Name:    "sample",
		Summary: "draw some rows of a table at random, and keep them in order",
		Args:    "[TABLE…]",
		Example: "dataset sample --rows 1000 people.csv -o few.csv",
		Traits:  cli.ReadsTables | cli.Seeded,
		Flags:   []cli.Flag{cli.Int(&rows, "rows", 1, 100_000_000, "how many rows to draw; a table with fewer is kept whole")},
		Run: func(env *cli.Env) error {
			t, err := env.Open(env.Args...)
			if err != nil {
				return err
			}
			drawn, err := sample.Rows(t, rows, env.Seed)
			if err != nil {
				return err
			}
			return env.Write(drawn)
		},
	}
}
