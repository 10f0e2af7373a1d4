// Package indexflags holds the flags and messages that fcindex and fcquery share with peer publish and peer query.
package indexflags

import (
	"math"
	"slices"

	"gossipdex/internal/cli"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// Query is the flags that say what to ask, and what to keep of the answers.
type Query struct {
	fcquery.Options
	Like     []string // the files of signatures to ask for, if any
	likeIDs  string
	queries  []string
	pairs    bool
	minScore float64
	verify   int
}

// Flags sets the defaults.
func (f *Query) Flags() []cli.Flag {
	f.Top = 10
	f.Count = true
	f.verify = search.DefaultVerify
	f.Probes = fcquery.DefaultProbes
	f.Recall = fcquery.DefaultRecall
	return []cli.Flag{
		cli.Strings(&f.queries, "queries", "FILE", "a table with a query in each row, in the columns keywords, any and not; may repeat"),
		cli.Strings(&f.Like, "like", "FILE", "a table with the signature of a query in each row; may repeat. Words then keep only matches with those keywords"),
		cli.String(&f.likeIDs, "like-ids", "FILE", "names for the rows of --like, one a line"),
		cli.Strings(&f.Words.All, "keyword", "WORD", "a word to search for, even if a file has that name; may repeat"),
		cli.Strings(&f.Words.Any, "any", "WORD", "a match has at least one of these; may repeat"),
		cli.Strings(&f.Words.Not, "not", "WORD", "a match has none of these; may repeat"),
		cli.Bool(&f.Exact, "exact", "find only documents that have no other keywords"),
		cli.Int(&f.Top, "top", 0, math.MaxInt32, "matches to keep for each query; 0 keeps all"),
		cli.Int(&f.Offset, "offset", 0, math.MaxInt32, "best matches to skip, for a later page"),
		cli.Bool(&f.Count, "count", "count all the matches of keywords; --count=false spares messages where they are many"),
		cli.Float(&f.minScore, "min-score", math.Inf(-1), math.MaxFloat64, "lowest score to keep"),
		cli.Bool(&f.ExcludeSelf, "exclude-self", "leave out the match that has the query's own id"),
		cli.Bool(&f.pairs, "pairs", "give a row for each match, with the columns of what matched"),
		cli.Int(&f.verify, "verify", 0, math.MaxInt32, "for --like, where signatures have positions: check the geometry of this many of the best matches"),
		cli.Bool(&f.Points, "points", "give the points that the check matched, which evaluate report draws"),
		cli.Int(&f.Probes, "probes", 0, math.MaxInt32, "for --like on an index: ask this many of a query's cells, the later ones less deeply; 0 asks the whole of each"),
		cli.Float(&f.Recall, "recall", 0, 1, "for --like on an index of vectors: look so far as to find this share of the ten nearest; 1 is exact"),
		cli.Choice(&f.Metric, "metric", search.Metrics, "for --like, if not the signatures' own or else cosine"),
	}
}

// Check refuses flags that do not go together, and completes the options. searched is the files that will be searched, if any.
func (f *Query) Check(env *cli.Env, searched []string) error {
	if err := refuseFiles(env, slices.Concat(searched, f.Like, f.queries)); err != nil {
		return err
	}
	f.Words.All = append(f.Words.All, env.Args...)
	if err := f.checkWords(); err != nil {
		return cli.Usagef("%w", err)
	}
	f.Count = f.Count && !f.pairs // which show no total
	f.Seed = env.Seed
	f.IDsOnly = !f.pairs && env.OutputFormat() != table.Text
	f.IsListing = !f.pairs && !f.IDsOnly
	if env.IsSet("verify") || f.Points {
		f.Verify = &f.verify
	}
	if env.IsSet("min-score") {
		f.MinScore = &f.minScore
	}
	listed, like := f.queries != nil, f.Like != nil
	switch {
	case !listed && !like && f.ExcludeSelf:
		return cli.Usagef("--exclude-self needs queries with ids, from --queries or --like")
	case like && f.Exact:
		return cli.Usagef("--exact is for keywords, not for --like")
	case !like && (f.Points || f.Verify != nil && f.verify > 0):
		return cli.Usagef("--verify and --points are for --like, not for keywords")
	case f.Points && f.verify == 0:
		return cli.Usagef("--points come from the check that --verify 0 turns off")
	case !like && env.IsSet("recall"):
		return cli.Usagef("--recall is for --like, not for keywords")
	case !like && f.Metric != "":
		return cli.Usagef("--metric is for --like, not for keywords")
	case !like && (f.minScore < 0 || f.minScore > 1):
		return cli.Usagef("--min-score %g: scores by keywords run from 0 to 1", f.minScore)
	}
	return nil
}

// Open gives the queries. --ids names their rows, unless it is for searched files that are not theirs.
func (f *Query) Open(env *cli.Env, searched []string) (table.Table, error) {
	switch {
	case f.queries != nil:
		options := env.Input
		options.Keywords = true
		options.MoreKeywords = []string{fcquery.Any, fcquery.Not}
		return env.OpenWith(options, f.queries...)
	case f.Like == nil:
		return fcquery.OneQuery(f.Words), nil
	}
	options := env.Input
	if f.likeIDs != "" || searched != nil && !slices.Equal(f.Like, searched) {
		options.IDs = f.likeIDs
	}
	return env.OpenWith(options, f.Like...)
}

// RefuseRecall is for a search that cannot promise one.
func RefuseRecall(env *cli.Env) error {
	if env.IsSet("recall") {
		return cli.Usagef("--recall is for an index that fcindex made of plain vectors; on a network, --probes says how far to look")
	}
	return nil
}

// Ask puts the queries to a source.
func (f *Query) Ask(source fcquery.Source, queries table.Table, progress func(done int)) (fcquery.Results, error) {
	if f.Like != nil {
		return fcquery.Like(source, queries, f.Options, progress)
	}
	return fcquery.Search(source, queries, f.Options, progress)
}

// Write makes results the command's output.
func (f *Query) Write(env *cli.Env, results fcquery.Results) error {
	if count, of := results.Incomplete(); count > 0 {
		env.Warnf("%d of %d answers are incomplete and may lack matches: servers that they needed gave no answer", count, of)
	}
	if env.IsSet("text-column") && f.queries == nil && len(results.TextColumns) == 0 {
		env.Warnf("only tags were searched: --text-column must be given when the documents are indexed or published")
	}
	if advice := results.Advice(); advice != "" {
		env.Warnf("%s", advice)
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
