// Package indexflags holds the flags and messages that fcindex and fcquery share with peer publish and peer query.
package indexflags

import (
	"fmt"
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
		cli.Strings(&f.queries, "queries", "FILE",
			"ask each row of this table, by its columns keywords, any and not; --any and --not add to each row. Not with WORDs or --like. May repeat"),
		cli.Strings(&f.Like, "like", "FILE",
			"find what is most like each vector or signature in this table. WORDs, --any and "+
				"--not then filter the matches by their keywords. May repeat"),
		cli.String(&f.likeIDs, "like-ids", "FILE", "names for the rows of --like, one a line"),
		cli.Strings(&f.Words.All, "keyword", "WORD", "a WORD to search for, even if a file has that name; may repeat"),
		cli.Strings(&f.Words.Any, "any", "WORD", "a match must have at least one of these keywords; repeat the flag for each"),
		cli.Strings(&f.Words.Not, "not", "WORD",
			"a match must have none of these keywords; repeat the flag for each. It needs a WORD, --any or --like beside it"),
		cli.Bool(&f.Exact, "exact", "find only documents that have no keywords beyond the query's; not with --like"),
		cli.Int(&f.Top, "top", 0, math.MaxInt32, "matches to keep for each query; 0 keeps all"),
		cli.Int(&f.Offset, "offset", 0, math.MaxInt32, "skip this many of the best matches, to get a later page"),
		cli.Bool(&f.Count, "count",
			"count all the matches of keywords, for the column matches. --count=false finds the same best ones, and is quicker for common words"),
		cli.Float(&f.minScore, "min-score", math.Inf(-1), math.MaxFloat64,
			"drop matches that score below this; by default none. Scores by keywords run from 0 to 1"),
		cli.Bool(&f.ExcludeSelf, "exclude-self", "with --queries or --like: leave out the match that has the query's own id"),
		cli.Bool(&f.pairs, "pairs", "write a row for each match instead: query, id, rank, score, and the other columns of what matched"),
		cli.Int(&f.verify, "verify", 0, math.MaxInt32,
			"for signatures of encode asmk --compact: check this many of the best matches by geometry, and give their inliers, the "+
				"features that agree on one shift, turn and scale. Ten or more are seldom chance. 0 turns it off"),
		cli.Bool(&f.Points, "points", "add the column points: where the inliers lie in both photos, for evaluate report to draw"),
		cli.Int(&f.Probes, "probes", 0, math.MaxInt32,
			"for signatures with cells, on a network: search this many of the query's nearest cells, the farther ones only in part. More "+
				"finds more and costs more; 0 searches all its cells whole. To go further, raise encode keywords --cells"),
		cli.Float(&f.Recall, "recall", 0, 1,
			"for fcquery on an index of plain vectors: the share of the true ten nearest to find, on average. "+
				"Lower is quicker; above 0.998 every vector is scored, as in a full scan"),
		cli.Choice(&f.Metric, "metric", search.Metrics,
			"how --like compares vectors; by default the collection's own, or else cosine. An index of vectors is quick "+
				"only for a metric that it was built for; cosine128 is for the bytes of encode project"),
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

// tellIncomplete fails the command if nothing else would tell a program that matches are missing: pairs and listings have
// no column that says so. A warning will do where the user has asked for nodes to be down.
func (f *Query) tellIncomplete(env *cli.Env, results fcquery.Results) {
	count, of := results.Incomplete()
	lack := fmt.Errorf("%d of %d answers are incomplete and may lack matches: servers that they needed gave no answer", count, of)
	isMarked := !f.pairs && env.OutputFormat() != table.Text
	switch {
	case count == 0:
	case isMarked || f.Crash > 0:
		env.Warnf("%v", lack)
	default:
		env.FailAtEnd(lack)
	}
}

// Write makes results the command's output.
func (f *Query) Write(env *cli.Env, results fcquery.Results) error {
	f.tellIncomplete(env, results)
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

// ResultsTable describes a search and its results, for help.
const ResultsTable = `A match has all the WORDs, in any letter case; quote a keyword that has spaces. There are no operators or wildcards. Its
score is the share of its keywords that the query names, or with --like its similarity.
Writes a row for each query, with what was asked and:
  query, ids, scores      the query, and its matches with the best first
  matches                 how many there are before --top and --offset, if that is known
  complete                false if a node that was needed did not answer, so that matches may be missing
  hops, messages, bytes   the cost; hops is the longest chain of messages`
