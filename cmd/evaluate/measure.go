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
		Summary: "mean average precision (mAP), or how well a search finds the photos of a query's group",
		Args:    "[SIGNATURES… | RESULTS… | DAT]",
		Example: "evaluate map --labels holidays signatures.arrow\nevaluate map --labels holidays --truth holidays_images.dat result.dat",
		Details: `Ranks signatures against each other, or reads rankings from fcquery or a Holidays .dat file. A match is right if it is
in the query's group; the query itself is left out.
  map              mean average precision, as INRIA computes it: 1 if all right matches come first
  map_std          its spread over the nodes, for signatures of encode --own-codebook
  precision_at_k   the share of the first -k matches that are right
  queries          how many were asked`,
		Traits: cli.ReadsVectors,
		Flags: []cli.Flag{
			cli.String(&o.Labels, "labels", "RULE", labels.Usage+"; by default the column label"),
			cli.String(&truthPath, "truth", "FILE",
				"the whole collection, as a table or a list of names; rankings need it, as they do not show what was missed"),
			cli.Choice(&o.Metric, "metric", search.Metrics, "how dense signatures are compared; by default their own, or else cosine"),
			cli.Int(&o.K, "k", 1, 1<<30, "how many of the best matches precision_at_k looks at").Alias("top"),
			cli.Int(&verify, "verify", 0, 1<<30, "for signatures of encode asmk --compact: check this many of the best matches by geometry; 0 turns it off"),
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
	const truthUsage = "for keywords, the documents that were indexed, which --header and the like describe; for --like, the results of a full scan. May repeat"
	return measuring(cli.Command{
		Name:    "precision",
		Summary: "compare the results of a search with a plain scan",
		Args:    "[RESULTS…]",
		Example: "fcquery --index index.arrow --queries queries.jsonl | evaluate precision --truth articles.jsonl",
		Details: `Compares the results of fcquery or peer query with the exact answers, over all the queries.
  precision          the share of the matches found that are right
  recall             the share of the right matches that were found; with both searches at --top 10, recall@10
  identical          the share of queries with exactly the scan's ids, order, scores and total
  filter_precision   the share of the documents that passed the Bloom filter and do have the keywords`,
		Traits: cli.ReadsTables | cli.ReadsKeywords,
		Flags:  []cli.Flag{cli.Strings(&truthPaths, "truth", "FILE", truthUsage).Required()},
	}, func(env *cli.Env) (*evaluate.Result, error) {
		results, err := env.OpenSide(env.Args...)
		if err != nil {
			return nil, err
		}
		truth, err := env.OpenDocuments(truthPaths...)
		if err != nil {
			return nil, err
		}
		// Two metrics are rightly compared at times, as for short signatures and full ones.
		used, wanted := results.Meta.Settings()["metric"], truth.Meta.Settings()["metric"]
		if truth.Meta.Kind == table.KindResults && used != nil && wanted != nil && used != wanted {
			env.Warnf("%s was ranked by %v, but %s by %v", results.Name, used, truth.Name, wanted)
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
		Details: `Reads the results of fcquery or peer query.
  hops, hops_p99    the longest chain of messages in a query: the mean, and the 99th percentile
  messages, bytes   the mean traffic of a query
  complete          the share of answers for which every node that was needed replied
  scored_share      for --like on an index, the share of the collection that a query scored`,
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
		Details: `Reads a FreeCore index from fcindex. All figures count the replicas too.
  load_max_over_mean         the bytes on the fullest node, over the mean; 1 is even
  bytes_per_document         all stored bytes, over the number of documents
  messages_per_publication   the mean traffic of adding or removing a document, as is bytes_per_publication`,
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
		Details: `Reads any table to its end, which finds damage. Prints its kind, rows, columns, vectors and their dim, and how the rows
lie over nodes. For an encoder or a PCA it prints the cost of training, such as bytes_per_node and epsilon_spent.`,
		Flags:  []cli.Flag{cli.Bool(&isBrief, "brief", "read no rows, and say only how the table was made")},
		Traits: cli.ReadsVectors,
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
