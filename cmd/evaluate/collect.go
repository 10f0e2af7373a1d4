package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

func collectCommand() cli.Command {
	var pairs []string
	return cli.Command{
		Name:    "collect",
		Summary: "join figures and traces into one table, each row with its settings",
		Args:    "[FIGURES… | TRACES…]",
		Example: "evaluate map --labels holidays signatures.arrow -o k64.jsonl\nevaluate collect k*.jsonl -o metrics.csv",
		Traits:  cli.PrintsText,
		Flags:   []cli.Flag{tagFlag(&pairs)},
		Run: func(env *cli.Env) error {
			tags, err := parseTags(pairs)
			if err != nil {
				return err
			}
			all, err := collect(env, tags)
			if err != nil {
				return err
			}
			return env.Write(all)
		},
	}
}

// openAll opens the arguments as a table each, so that each keeps its own settings.
func openAll(env *cli.Env) (tables []table.Table, err error) {
	paths := env.Args
	if len(paths) == 0 {
		paths = []string{ingest.Stdin}
	}
	tables = make([]table.Table, len(paths))
	for i, path := range paths {
		if tables[i], err = env.OpenSide(path); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

func collect(env *cli.Env, tags map[string]any) (table.Table, error) {
	tables, err := openAll(env)
	if err != nil {
		return table.Table{}, err
	}
	return sweep.Collect(tables, tags)
}
