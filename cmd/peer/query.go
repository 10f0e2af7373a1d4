package main

import (
	"context"
	"time"

	"gossipdex/internal/cli"
	"gossipdex/internal/cli/indexflags"
	"gossipdex/internal/p2p/index"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

// querying is the flags of peer query.
type querying struct {
	network
	indexflags.Query
	index.Searching
}

func queryCommand() cli.Command {
	f := &querying{Searching: index.Searching{InFlight: 8}}
	return cli.Command{
		Name:    "query",
		Summary: "find in the network's index the documents that have some keywords, or the signatures most like some others",
		Args:    "[WORD…]",
		Example: `peer query --key net.key --join 10.0.0.1:4002 bloom filter
peer query --key net.key --join 10.0.0.1:4002 --like described.arrow --pairs -o similar.csv`,
		Traits: cli.ReadsVectors,
		Flags: append(append(f.clientFlags(), f.Flags()...),
			cli.String(&f.Publisher, "publisher", "NAME", "for --exclude-self: leave out only this publisher's document with the query's id"),
			cli.Int(&f.InFlight, "in-flight", 1, 1024, "how many queries to ask at a time")),
		Run: f.run,
	}
}

func (f *querying) run(env *cli.Env) error {
	if err := f.Check(env); err != nil {
		return err
	}
	if f.Publisher != "" && !f.ExcludeSelf {
		return cli.Usagef("--publisher goes with --exclude-self")
	}
	config, err := f.config(env)
	if err != nil {
		return err
	}
	queries, err := f.open(env)
	if err != nil {
		return err
	}
	client, err := f.dial(env, config)
	if err != nil {
		return err
	}
	defer client.Close()
	f.WithColumns = f.ShowsColumns(env)
	searcher := client.Searcher(context.Background(), f.Searching)
	results, err := f.ask(env, fcquery.Live{Network: searcher}, queries)
	if err != nil {
		return err
	}
	if n := len(searcher.Latencies); n > 1 {
		at := func(percent int) time.Duration {
			return searcher.Latencies[(n*percent-1)/100].Round(10 * time.Microsecond)
		}
		env.Notef("%d queries at %.0f a second; latency %v at the median, %v at p99", n, float64(n)/searcher.Elapsed.Seconds(), at(50), at(99))
	}
	return f.Write(env, results)
}

func (f *querying) open(env *cli.Env) (table.Table, error) {
	if f.Like == "" {
		return f.OpenKeywords(env)
	}
	if f.LikeIDs != "" {
		env.Input.IDs = f.LikeIDs
	}
	return env.Open(f.Like)
}

func (f *querying) ask(env *cli.Env, source fcquery.Source, queries table.Table) (fcquery.Results, error) {
	progress := env.Progress("queries", 0)
	defer progress.Close()
	if f.Like == "" {
		return fcquery.Search(source, queries, f.KeywordOptions(), progress.Set)
	}
	return fcquery.Like(source, queries, f.LikeOptions(env), progress.Set)
}
