package peer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"gossipdex/internal/p2p/index"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/table"
)

// Searcher is the fcquery.Source of a real network.
type Searcher struct {
	Client    *index.Client
	Context   context.Context
	InFlight  int    // how many queries are asked at a time
	Publisher string // if not empty, the only one whose ids a query's Exclude means

	latencies []time.Duration
	elapsed   time.Duration
}

// Answer implements fcquery.Source.
func (s *Searcher) Answer(queries []freecore.Query, options fcquery.Options, progress func(done int)) (fcquery.Found, error) {
	answers := make([]index.Answer, len(queries))
	s.latencies = make([]time.Duration, len(queries))
	group, ctx := errgroup.WithContext(s.Context)
	group.SetLimit(s.InFlight)
	var done atomic.Int64
	start := time.Now()
	for i := 0; i < len(queries) && ctx.Err() == nil; i++ {
		group.Go(func() (err error) {
			asked := time.Now()
			answers[i], err = s.Client.Search(ctx, queries[i], s.Publisher)
			s.latencies[i] = time.Since(asked)
			done.Add(1)
			return err
		})
		progress(int(done.Load()))
	}
	if err := cmp.Or(group.Wait(), s.Context.Err()); err != nil {
		return fcquery.Found{}, err
	}
	s.elapsed = time.Since(start)
	return s.collect(answers, options.IDsOnly)
}

// collect makes a table of the publications that some query found.
func (s *Searcher) collect(answers []index.Answer, idsOnly bool) (found fcquery.Found, err error) {
	found.Settings = map[string]any{"scheme": fcindex.Fast}
	var distinct []index.Match
	var publishers []string
	rows := map[freecore.Stamp]int{}
	for _, answer := range answers {
		a := fcquery.Answer{Checked: answer.Checked, Cost: answer.Cost, Complete: answer.Complete}
		for _, m := range answer.Matches {
			if _, isKnown := rows[m.Stamp]; !isKnown {
				rows[m.Stamp] = len(distinct)
				distinct = append(distinct, m)
				publishers = append(publishers, m.Publisher)
			}
			a.Rows = append(a.Rows, rows[m.Stamp])
			a.Scores = append(a.Scores, m.Score)
		}
		found.Answers = append(found.Answers, a)
	}
	var others []table.Column
	if !idsOnly {
		others, err = s.columnsOf(distinct)
	}
	found.SetPublished(idsOf(distinct), publishers, others)
	return found, err
}

// Speed says in a line how fast the queries were answered, or nothing if there were not several.
func (s *Searcher) Speed() string {
	n := len(s.latencies)
	if n <= 1 {
		return ""
	}
	slices.Sort(s.latencies)
	at := func(percent int) time.Duration { return s.latencies[(n*percent-1)/100].Round(10 * time.Microsecond) }
	return fmt.Sprintf("%d queries at %.0f a second; latency %v at the median, %v at p99", n, float64(n)/s.elapsed.Seconds(), at(50), at(99))
}
