// Package indexflags holds the flags and messages that fcindex and fcquery share with peer publish and peer query.
package indexflags

import (
	"math"

	"gossipdex/internal/cli"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// Query is the flags that say what to ask, and what to keep of the answers.
type Query struct {
	fcquery.Options
	// Like is the file of signatures to ask for, if any, and LikeIDs that of their names.
	Like, LikeIDs string
	queries       string
	exact, pairs  bool
	minScore      float64
	probes        int
	metric        search.Metric
}

// Flags sets the defaults.
func (f *Query) Flags() []cli.Flag {
	f.Top, f.probes = 10, fcquery.DefaultProbes
	return []cli.Flag{
		cli.String(&f.queries, "queries", "FILE", "a table with the keywords of a query in each row"),
		cli.String(&f.Like, "like", "FILE", "a table with the signature of a query in each row; words then keep only matches with those keywords"),
		cli.String(&f.LikeIDs, "like-ids", "FILE", "names for the rows of --like, one a line"),
		cli.Bool(&f.exact, "exact", "find only documents that have no other keywords"),
		cli.Int(&f.Top, "top", 0, math.MaxInt32, "matches to keep for each query; 0 keeps all"),
		cli.Float(&f.minScore, "min-score", math.Inf(-1), math.MaxFloat64, "lowest score to keep"),
		cli.Bool(&f.ExcludeSelf, "exclude-self", "leave out the match that has the query's own id"),
		cli.Bool(&f.pairs, "pairs", "give a row for each match, with the columns of what matched"),
		cli.Int(&f.probes, "probes", 0, math.MaxInt32, "for --like on an index: ask this many of a query's cells, the later ones less deeply; 0 asks the whole of each"),
		cli.Choice(&f.metric, "metric", search.Metrics, "for --like, if not the signatures' own or else cosine"),
	}
}

// Check refuses flags that do not go together, and completes the options.
func (f *Query) Check(env *cli.Env) error {
	if f.Seed = env.Seed; env.IsSet("min-score") {
		f.MinScore = &f.minScore
	}
	words := env.Args
	typed, listed, like := len(words) > 0, f.queries != "", f.Like != ""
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

// OpenKeywords gives the queries that were typed or listed.
func (f *Query) OpenKeywords(env *cli.Env) (table.Table, error) {
	if f.queries != "" {
		return env.Open(f.queries)
	}
	return fcquery.OneQuery(env.Args), nil
}

// KeywordOptions is for a query without Like.
func (f *Query) KeywordOptions() fcquery.KeywordOptions {
	return fcquery.KeywordOptions{Options: f.Options, Exact: f.exact}
}

// LikeOptions is for one with it.
func (f *Query) LikeOptions(env *cli.Env) fcquery.LikeOptions {
	return fcquery.LikeOptions{Options: f.Options, Metric: f.metric, Keywords: keywords.NewSet(env.Args), Probes: f.probes}
}

// ShowsColumns reports whether Write will show more of a match than its id.
func (f *Query) ShowsColumns(env *cli.Env) bool { return f.pairs || env.OutputFormat() == table.Text }

// Write makes results the command's output.
func (f *Query) Write(env *cli.Env, results fcquery.Results) error {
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
