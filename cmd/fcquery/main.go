// Fcquery searches FreeCore indexes by keywords, or signatures by likeness.
package main

import (
	"math"
	"os"

	"gossipdex/pkg/cli"
	"gossipdex/pkg/fcquery"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

func main() { os.Exit(cli.Main(command())) }

type flags struct {
	fcquery.Options
	indexes       []string
	queries, like string
	likeIDs       string
	exact, pairs  bool
	minScore      float64
	probes        int
	metric        search.Metric
}

func command() cli.Command {
	f := &flags{Options: fcquery.Options{Top: 10}, probes: fcquery.DefaultProbes}
	return cli.Command{
		Name:    "fcquery",
		Summary: "find the documents that have some keywords, or the signatures most like some others",
		Args:    "[WORD…]",
		Example: `fcquery --index index.arrow bloom filter
fcquery --index index.arrow --queries queries.jsonl | evaluate hops
fcquery --index images.arrow --like described.arrow beach
fcquery --index signatures.arrow --like signatures.arrow --exclude-self --pairs -o similar.csv`,
		Traits: cli.Seeded | cli.ReadsVectors,
		Flags: []cli.Flag{
			cli.Strings(&f.indexes, "index", "FILE", "an index, or with --like signatures to scan in full; may repeat").Required(),
			cli.String(&f.queries, "queries", "FILE", "a table with the keywords of a query in each row"),
			cli.String(&f.like, "like", "FILE", "a table with the signature of a query in each row; words then keep only matches with those keywords"),
			cli.String(&f.likeIDs, "like-ids", "FILE", "names for the rows of --like, one a line; --ids names those of --index"),
			cli.Bool(&f.exact, "exact", "find only documents that have no other keywords"),
			cli.Int(&f.Top, "top", 0, math.MaxInt32, "matches to keep for each query; 0 keeps all"),
			cli.Float(&f.minScore, "min-score", math.Inf(-1), math.MaxFloat64, "lowest score to keep"),
			cli.Bool(&f.ExcludeSelf, "exclude-self", "leave out the match that has the query's own id"),
			cli.Bool(&f.pairs, "pairs", "give a row for each match, with the columns of what matched"),
			cli.Float(&f.Crash, "crash", 0, 1, "share of the nodes that are down"),
			cli.Int(&f.probes, "probes", 0, math.MaxInt32, "for --like on an index: ask this many of a query's cells, the later ones less deeply; 0 asks the whole of each"),
			cli.Choice(&f.metric, "metric", search.Metrics, "for --like, if not the signatures' own or else cosine"),
		},
		Run: f.run,
	}
}

func (f *flags) run(env *cli.Env) error {
	if err := f.checkUsage(env.Args); err != nil {
		return err
	}
	if f.Seed = env.Seed; env.IsSet("min-score") {
		f.MinScore = &f.minScore
	}
	find := f.byKeywords
	if f.like != "" {
		find = f.byLikeness
	}
	progress := env.Progress("queries", 0)
	results, err := find(env, progress.Set)
	progress.Close()
	if err != nil {
		return err
	}
	if count, of := results.Incomplete(); count > 0 {
		env.Warnf("%d of %d answers are incomplete and may lack matches: every replica of something that they needed is down", count, of)
	}
	switch {
	case f.pairs:
		return env.Write(results.Pairs())
	case env.OutputFormat() != table.Text:
		return env.Write(results.Table())
	}
	if err := env.Write(results.Listing()); err != nil {
		return err
	}
	env.Notef("%s", results.Summary())
	return nil
}

func (f *flags) checkUsage(words []string) error {
	typed, listed, like := len(words) > 0, f.queries != "", f.like != ""
	switch {
	case !typed && !listed && !like:
		return cli.Usagef("give words, --queries or --like")
	case listed && (typed || like):
		return cli.Usagef("--queries goes with neither words nor --like")
	case typed && len(keywords.NewSet(words)) == 0:
		return cli.Usagef("%w", freecore.ErrEmptyQuery)
	case typed && !like && f.ExcludeSelf:
		return cli.Usagef("--exclude-self needs queries with ids, from --queries or --like")
	case like && f.exact:
		return cli.Usagef("--exact is for keywords, not for --like")
	case !like && f.metric != "":
		return cli.Usagef("--metric is for --like, not for keywords")
	case !like && (f.minScore < 0 || f.minScore > 1):
		return cli.Usagef("--min-score %g: scores by keywords run from 0 to 1", f.minScore)
	}
	return nil
}
