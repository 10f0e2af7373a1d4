// Evaluate turns the toolkit's tables into figures.
package main

import (
	"os"
	"strings"

	"gossipdex/internal/cli"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

func main() {
	os.Exit(cli.Main(cli.Command{
		Name:    "evaluate",
		Summary: "measure models and searches, compare runs, and make reports",
		Example: "evaluate map --labels holidays signatures.arrow",
		Details: `The subcommands that measure print one row of figures, beside the settings that led to them. Save it with -o, join
several with collect, plot them with report, and gate on them with check. See docs/replay.md.`,
		Subcommands: []cli.Command{
			mapCommand(), codebookCommand(), clustersCommand(), precisionCommand(), hopsCommand(), indexCommand(), describeCommand(),
			collectCommand(), checkCommand(), reportCommand(), duplicatesCommand(),
		},
	}))
}

// tagging completes a subcommand that prints figures, to which --tag adds columns.
func tagging(c cli.Command, run func(env *cli.Env, tags map[string]any) (table.Table, error)) cli.Command {
	var pairs []string
	c.Flags = append(c.Flags, cli.Strings(&pairs, "tag", "KEY=VALUE", "add a column with this value, to tell runs apart later; may repeat"))
	c.Traits |= cli.PrintsText
	c.Run = func(env *cli.Env) error {
		tags := map[string]any{}
		for _, pair := range pairs {
			key, value, found := strings.Cut(pair, "=")
			if !found || key == "" {
				return cli.Usagef("--tag %s: want KEY=VALUE", pair)
			}
			tags[key] = value
		}
		figures, err := run(env, tags)
		if err != nil {
			return err
		}
		return env.Write(figures)
	}
	return c
}

// inputPaths is the arguments, or else standard input.
func inputPaths(env *cli.Env) []string {
	if len(env.Args) == 0 {
		return []string{ingest.Stdin}
	}
	return env.Args
}

// openAll opens the arguments as a table each, so that each keeps its own settings.
func openAll(env *cli.Env) ([]table.Table, error) {
	var tables []table.Table
	for _, path := range inputPaths(env) {
		t, err := env.OpenSide(path)
		if err != nil {
			return nil, err
		}
		tables = append(tables, t)
	}
	return tables, nil
}
