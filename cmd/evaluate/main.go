// Evaluate turns the toolkit's tables into figures.
package main

import (
	"os"

	"gossipdex/internal/cli"
	"gossipdex/internal/metrics"
	"gossipdex/pkg/table"
)

func main() {
	os.Exit(cli.Main(cli.Command{
		Name:        "evaluate",
		Summary:     "turn signatures, codebooks and results into figures",
		Example:     "evaluate map --labels holidays signatures.arrow",
		Subcommands: []cli.Command{mapCommand(), codebookCommand(), precisionCommand(), hopsCommand(), indexCommand(), describeCommand(), collectCommand(), checkCommand(), reportCommand()},
	}))
}

// measure computes figures, and returns the description of the table whose settings led to them.
type measure func(*cli.Env) (metrics.Figures, table.Meta, error)

// reporting completes a subcommand that prints figures, followed by tags and settings.
func reporting(c cli.Command, run measure) cli.Command {
	var pairs []string
	c.Flags = append(c.Flags, tagFlag(&pairs))
	c.Traits |= cli.PrintsText
	c.Run = func(env *cli.Env) error {
		tags, err := parseTags(pairs)
		if err != nil {
			return err
		}
		figures, meta, err := run(env)
		if err != nil {
			return err
		}
		for _, figure := range figures {
			if tags[figure.Name] != nil {
				return cli.Usagef("--tag %s: a figure has that name", figure.Name)
			}
		}
		return env.Write(figures.With(tags).With(meta.Settings()).Table())
	}
	return c
}
