package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/report/sweep"
	"gossipdex/internal/stage/evaluate"
	"gossipdex/pkg/table"
)

func collectCommand() cli.Command {
	var best string
	return tagging(cli.Command{
		Name:    "collect",
		Summary: "join figures and traces into one table, each row with its settings",
		Args:    "[FIGURES… | TRACES…]",
		Example: "evaluate map --labels holidays signatures.arrow -o k64.jsonl\nevaluate collect k*.jsonl -o metrics.csv",
		Details: `Writes a row for each evaluation, or for each iteration of a trace: first the settings, then the figures. A trace keeps
its settings only as Arrow or Parquet.`,
		Flags: []cli.Flag{cli.String(&best, "best", "FIGURE", "keep only the first row in which this figure is best")},
	}, func(env *cli.Env, tags map[string]any) (table.Table, error) {
		all, err := collect(env, tags)
		if err != nil || best == "" {
			return all, err
		}
		return evaluate.Figures().Best(all, best)
	})
}

func collect(env *cli.Env, tags map[string]any) (table.Table, error) {
	tables, err := openAll(env)
	if err != nil {
		return table.Table{}, err
	}
	return evaluate.Figures().Collect(tables, tags)
}

// checkOptions are the flags of evaluate check.
type checkOptions struct {
	sweep.Comparison
	expect string
}

func checkCommand() cli.Command {
	o := &checkOptions{Comparison: sweep.Comparison{Tolerance: 0.001}}
	return cli.Command{
		Name:    "check",
		Summary: "compare figures with bounds or an earlier run, and fail on a regression or a missing figure",
		Args:    "[FIGURES… | TRACES…]",
		Example: "evaluate check --expect last-week.csv metrics.csv\n" + `echo '{"figure": "map", "min": 0.6, "k": 64}' | evaluate check --expect - metrics.csv`,
		Details: `Prints a row for each figure that moved: verdict (regressed, missing, improved or moved), figure, expected, found and
settings. Exits with 1 if any regressed or is missing; the file of -o is written either way. See docs/replay.md.`,
		Traits: cli.PrintsText | cli.OwnsOutput,
		Flags: []cli.Flag{
			cli.String(&o.expect, "expect", "FILE",
				"an earlier run's figures, paired with the new ones by their settings; or bounds, in the "+
					"columns figure, min and max, where any other column but note selects rows").Required(),
			cli.Float(&o.Tolerance, "tolerance", 0, 1e6,
				"for an earlier run: the share of its value by which a figure may move unnoticed. Sizes of the data, such as rows, may never move"),
			cli.Strings(&o.Ignore, "ignore", "NAME",
				"for an earlier run: a figure to leave out, or a setting that need not match, such as a tag with the commit; may repeat"),
		},
		Run: o.run,
	}
}

func (o *checkOptions) run(env *cli.Env) error {
	expected, err := env.OpenSide(o.expect)
	if err != nil {
		return err
	}
	if sweep.IsBounds(expected) && (env.IsSet("tolerance") || env.IsSet("ignore")) {
		return cli.Usagef("%s holds bounds; --tolerance and --ignore are for an earlier run", expected.Name)
	}
	found, err := collect(env, nil)
	if err != nil {
		return err
	}
	outcome, err := evaluate.Check(expected, found, o.Comparison)
	if err != nil {
		return err
	}
	if outcome.Compared == 0 {
		return expected.Errorf("it leaves no figure to check")
	}
	// The file of -o matters most when the command fails.
	if len(outcome.Changes) > 0 || env.OutputPath != "" || env.OutputFormat() != table.Text {
		if err := env.WriteNow(outcome.Table()); err != nil {
			return err
		}
	}
	regressed := outcome.Count(sweep.Regressed)
	missing := outcome.Count(sweep.Missing)
	if regressed+missing > 0 {
		return found.Errorf("of %d figures expected by %s, %d regressed and %d are missing", outcome.Compared, expected.Name, regressed, missing)
	}
	env.Notef("%s: none of %d figures regressed", found.Name, outcome.Compared)
	return nil
}
