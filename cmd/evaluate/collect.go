package main

import (
	"gossipdex/pkg/cli"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/sweep"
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

// openEach opens the arguments one by one, so that each keeps its own settings.
func openEach(env *cli.Env, visit func(table.Table) error) error {
	paths := env.Args
	if len(paths) == 0 {
		paths = []string{ingest.Stdin}
	}
	for _, path := range paths {
		t, err := env.OpenSide(path)
		if err != nil {
			return err
		}
		if err := visit(t); err != nil {
			return err
		}
	}
	return nil
}

func collect(env *cli.Env, tags map[string]any) (table.Table, error) {
	var tables []table.Table
	err := openEach(env, func(t table.Table) error {
		t, err := sweep.Labelled(t, tags)
		tables = append(tables, t)
		return err
	})
	if err != nil {
		return table.Table{}, err
	}
	return sweep.Collect(tables)
}
