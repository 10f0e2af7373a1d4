package main

import (
	"io"

	"gossipdex/internal/cli"
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/table"
)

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
		Traits:  cli.PrintsText | cli.OwnsOutput,
		Flags: []cli.Flag{
			cli.String(&o.expect, "expect", "FILE", "earlier figures, or bounds: the columns figure, min, max and any settings").Required(),
			cli.Float(&o.Tolerance, "tolerance", 0, 1e6, "share of its earlier value by which a figure may move"),
			cli.Strings(&o.Ignore, "ignore", "NAME", "a figure or setting in which the runs may differ; may repeat"),
		},
		Run: o.run,
	}
}

func (o *checkOptions) run(env *cli.Env) error {
	expected, err := env.OpenSide(o.expect)
	if err != nil {
		return err
	}
	found, err := collect(env, nil)
	if err != nil {
		return err
	}
	rows, err := sweep.Rows(found)
	if err != nil {
		return err
	}
	outcome, err := o.compare(env, expected, rows)
	if err != nil {
		return err
	}
	if outcome.Compared == 0 {
		return expected.Errorf("it leaves no figure to check")
	}
	if err := writeChanges(env, outcome); err != nil {
		return err
	}
	if regressed, missing := outcome.Count(sweep.Regressed), outcome.Count(sweep.Missing); regressed+missing > 0 {
		return found.Errorf("of %d figures expected by %s, %d regressed and %d are missing", outcome.Compared, expected.Name, regressed, missing)
	}
	env.Notef("%s: none of %d figures regressed", found.Name, outcome.Compared)
	return nil
}

func (o *checkOptions) compare(env *cli.Env, expected table.Table, rows []sweep.Row) (sweep.Outcome, error) {
	if sweep.IsBounds(expected) {
		if env.IsSet("tolerance") || env.IsSet("ignore") {
			return sweep.Outcome{}, cli.Usagef("%s holds bounds; --tolerance and --ignore are for an earlier run", expected.Name)
		}
		bounds, err := sweep.ReadBounds(expected)
		return sweep.CheckBounds(bounds, rows), err
	}
	earlier, err := sweep.LabelledRows(expected)
	return o.Check(earlier, rows), err
}

// writeChanges commits the file of -o itself, since that file matters most when the command fails.
func writeChanges(env *cli.Env, outcome sweep.Outcome) error {
	if env.OutputPath == "" {
		if len(outcome.Changes) == 0 && env.OutputFormat() == table.Text {
			return nil
		}
		return env.Write(outcome.Table())
	}
	return writeFile(env, func(out io.Writer) error { return table.Write(out, env.OutputFormat(), outcome.Table()) })
}
