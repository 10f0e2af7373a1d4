package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/labels"
	"gossipdex/internal/stage/evaluate"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// measuring completes a subcommand that makes one evaluation.
func measuring(c cli.Command, measure func(*cli.Env) (*evaluate.Result, error)) cli.Command {
	return tagging(c, func(env *cli.Env, tags map[string]any) (table.Table, error) {
		result, err := measure(env)
		if err != nil {
			return table.Table{}, err
		}
		for _, warning := range result.Warnings {
			env.Warnf("%s", warning)
		}
		for _, column := range result.Columns {
			if tags[column.Name()] != nil {
				return table.Table{}, cli.Usagef("--tag %s: a figure has that name", column.Name())
			}
		}
		return result.Table(tags), nil
	})
}

func mapCommand() cli.Command {
	o := evaluate.MAPOptions{K: 10}
	verify := search.DefaultVerify
	var truthPath string
	return measuring(cli.Command{
		Name:    "map",
		Summary: "mean average precision of signatures, results or a Holidays .dat file",
		Args:    "[SIGNATURES… | RESULTS… | DAT]",
		Example: "evaluate map --labels holidays signatures.arrow\nevaluate map --labels holidays --truth holidays_images.dat result.dat",
		Traits:  cli.ReadsVectors,
		Flags: []cli.Flag{
			cli.String(&o.Labels, "labels", "RULE", labels.Usage),
			cli.String(&truthPath, "truth", "FILE", "the whole collection, as a table or a list of names; results need it"),
			cli.Choice(&o.Metric, "metric", search.Metrics, "similarity, if not the signatures' own or else cosine"),
			cli.Int(&o.K, "k", 1, 1<<30, "depth of precision_at_k").Alias("top"),
			cli.Int(&verify, "verify", 0, 1<<30, "where signatures have positions: check the geometry of this many of the best matches"),
		},
	}, func(env *cli.Env) (*evaluate.Result, error) {
		if env.IsSet("verify") {
			o.Verify = &verify
		}
		t, dat, err := env.OpenTableOrText(env.Input, env.Args...)
		if err != nil {
			return nil, err
		}
		input := evaluate.Source{Table: t, Text: dat}
		if truthPath != "" {
			options := ingest.Options{Separator: env.Input.Separator}
			if evaluate.IsRankings(input) {
				options.Header = env.Input.Header
			}
			truth, names, err := env.OpenTableOrText(options, truthPath)
			if err != nil {
				return nil, err
			}
			o.Truth = &evaluate.Source{Table: truth, Text: names}
		} else if evaluate.IsRankings(input) {
			return nil, cli.Usagef("%s: rankings need --truth, as they do not show what was missed", t.Name)
		}
		o.FindVectors = env.FindVectors
		return evaluate.MAP(input, o)
	})
}

func precisionCommand() cli.Command {
	var truthPaths []string
	const truthUsage = "the documents that were indexed, which --header and the like describe, or the results of a full scan; may repeat"
	return measuring(cli.Command{
		Name:    "precision",
		Summary: "compare the results of a search with a plain scan",
		Args:    "[RESULTS…]",
		Example: "fcquery --index index.arrow --queries queries.jsonl | evaluate precision --truth articles.jsonl",
		Traits:  cli.ReadsTables | cli.ReadsKeywords,
		Flags:   []cli.Flag{cli.Strings(&truthPaths, "truth", "FILE", truthUsage).Required()},
	}, func(env *cli.Env) (*evaluate.Result, error) {
		results, err := env.OpenSide(env.Args...)
		if err != nil {
			return nil, err
		}
		truth, err := env.OpenDocuments(truthPaths...)
		if err != nil {
			return nil, err
		}
		return evaluate.Precision(results, truth)
	})
}

func hopsCommand() cli.Command {
	return measuring(cli.Command{
		Name:    "hops",
		Summary: "what a query cost: hops, messages and bytes",
		Args:    "[RESULTS…]",
		Example: "fcquery --index index.arrow --queries queries.jsonl | evaluate hops",
	}, func(env *cli.Env) (*evaluate.Result, error) {
		results, err := env.Open(env.Args...)
		if err != nil {
			return nil, err
		}
		return evaluate.Hops(results)
	})
}

func indexCommand() cli.Command {
	return measuring(cli.Command{
		Name:    "index",
		Summary: "what an index stores, how evenly, and what publishing cost",
		Args:    "[INDEX]",
		Example: "fcindex --nodes 1000 articles.jsonl | evaluate index",
	}, func(env *cli.Env) (*evaluate.Result, error) {
		if len(env.Args) > 1 {
			return nil, cli.Usagef("name one index")
		}
		file, err := env.OpenSeekable(inputPaths(env)[0], fcindex.Accept)
		if err != nil {
			return nil, err
		}
		return evaluate.Index(file)
	})
}

func describeCommand() cli.Command {
	var isBrief bool
	return measuring(cli.Command{
		Name:    "describe",
		Summary: "check a table and say what it holds and how it was made",
		Args:    "[TABLE…]",
		Example: "evaluate describe bags.arrow",
		Flags:   []cli.Flag{cli.Bool(&isBrief, "brief", "read no rows, and say only how the table was made")},
		Traits:  cli.ReadsVectors,
	}, func(env *cli.Env) (*evaluate.Result, error) {
		t, err := env.Open(env.Args...)
		if err != nil {
			return nil, err
		}
		if isBrief {
			return evaluate.DescribeBriefly(t), nil
		}
		return evaluate.Describe(t, env.FindVectors)
	})
}
