package main

import (
	"cmp"
	"slices"

	"gossipdex/internal/cli"
	"gossipdex/internal/cli/indexflags"
	"gossipdex/internal/collection"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/internal/stage/peer"
	"gossipdex/pkg/table"
)

// querying is the flags of peer query.
type querying struct {
	network
	indexflags.Query
	searcher peer.Searcher
}

func queryCommand() cli.Command {
	f := &querying{searcher: peer.Searcher{InFlight: 8}}
	return cli.Command{
		Name:    "query",
		Summary: "find in the network the documents that have some keywords, or the signatures most like some others",
		Args:    "[WORD…]",
		Example: `peer query --key net.key --join 10.0.0.1:4002 bloom filter
peer query --key net.key --join 10.0.0.1:4002 --like described.arrow --pairs -o similar.csv`,
		Details: indexflags.ResultsTable + "\n  publishers              whose each match is",
		Traits:  cli.ReadsVectors | cli.ReadsKeywords,
		Flags: append(append(f.clientFlags(), f.Flags()...),
			cli.String(&f.searcher.Publisher, "publisher", "NAME", "for --exclude-self: leave out only this publisher's document with the query's id"),
			cli.Int(&f.searcher.InFlight, "in-flight", 1, 1024, "how many queries to ask at a time")),
		Explain: fcquery.ExplainDash,
		Run:     f.run,
	}
}

func (f *querying) run(env *cli.Env) error {
	if err := cmp.Or(f.Check(env, nil), indexflags.RefuseRecall(env)); err != nil {
		return err
	}
	if f.searcher.Publisher != "" && !f.ExcludeSelf {
		return cli.Usagef("--publisher goes with --exclude-self")
	}
	config, err := f.config(env)
	if err != nil {
		return err
	}
	queries, err := f.Open(env, nil)
	if err != nil {
		return err
	}
	f.searcher.Client, err = f.dial(env, config)
	if err != nil {
		return err
	}
	defer f.searcher.Client.Close()
	if doubt := f.searcher.Client.Doubt(); doubt != nil {
		env.Warnf("answers may be out of date: %v", doubt)
	}
	ask := f.askIndex
	if f.Like != nil && collection.IsSparse(queries) {
		ask = f.askSharers
	}
	results, err := ask(env, queries)
	if err != nil {
		return err
	}
	if speed := f.searcher.Speed(); speed != "" {
		env.Notef("%s", speed)
	}
	return f.Write(env, results)
}

func (f *querying) askIndex(env *cli.Env, queries table.Table) (fcquery.Results, error) {
	switch client := f.searcher.Client; {
	case client.Doubt() != nil || !client.IsBlank():
	case len(client.Sharers()) > 0:
		env.Warnf("nothing has been published to this network yet, and what its servers share is found only by --like with sparse signatures")
	default:
		env.Warnf("nothing has been published to this network yet")
	}
	progress := env.Progress("queries", 0)
	defer progress.Close()
	return f.Ask(&f.searcher, queries, progress.Set)
}

func (f *querying) askSharers(env *cli.Env, queries table.Table) (fcquery.Results, error) {
	if env.IsSet("probes") {
		return fcquery.Results{}, cli.Usagef("--probes is for signatures with cells, and %s holds sparse ones", queries.Name)
	}
	if name := f.searcher.Publisher; name != "" && !slices.Contains(f.searcher.Client.Sharers(), name) {
		env.Warnf("no server shares as %q, so --exclude-self leaves nothing out", name)
	}
	f.searcher.WithThumbnails = slices.Contains([]table.Format{table.Arrow, table.ArrowStream, table.Parquet}, env.OutputFormat())
	progress := env.Progress("queries", 0)
	results, warnings, err := f.searcher.AskSharers(queries, f.Options, progress.Set)
	progress.Close()
	for _, warning := range warnings {
		env.Warnf("%s", warning)
	}
	return results, err
}
