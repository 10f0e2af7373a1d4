package index

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// Searching says how queries are asked.
type Searching struct {
	// InFlight is how many at a time.
	InFlight int
	// Publisher, if not empty, is the only one whose ids a query's Exclude means.
	Publisher string
	// WithColumns fetches the other columns of what matched.
	WithColumns bool
}

// Searcher is the fcquery.Network of a client.
type Searcher struct {
	Searching
	client *Client
	ctx    context.Context
	// Latencies holds how long each query took, shortest first, and Elapsed how long all did.
	Latencies []time.Duration
	Elapsed   time.Duration
}

// Searcher asks queries until the context ends.
func (c *Client) Searcher(ctx context.Context, how Searching) *Searcher {
	return &Searcher{Searching: how, client: c, ctx: ctx}
}

type match struct {
	reference
	stamp freecore.Stamp
	score float64
}

// Answer implements fcquery.Network.
func (s *Searcher) Answer(queries []freecore.Query, progress func(done int)) (fcquery.Found, error) {
	found, ranked := fcquery.Found{Answers: make([]fcquery.Answer, len(queries))}, make([][]match, len(queries))
	s.Latencies = make([]time.Duration, len(queries))
	group, ctx := errgroup.WithContext(s.ctx)
	group.SetLimit(s.InFlight)
	var done atomic.Int64
	start := time.Now()
	for i := 0; i < len(queries) && ctx.Err() == nil; i++ {
		group.Go(func() (err error) {
			asked := time.Now()
			ranked[i], err = s.rank(ctx, queries[i], &found.Answers[i])
			s.Latencies[i] = time.Since(asked)
			done.Add(1)
			return err
		})
		progress(int(done.Load()))
	}
	if err := cmp.Or(group.Wait(), s.ctx.Err()); err != nil {
		return found, err
	}
	s.Elapsed = time.Since(start)
	slices.Sort(s.Latencies)
	return found, s.collect(&found, ranked)
}

// collect makes a table of the publications that some query found.
func (s *Searcher) collect(found *fcquery.Found, ranked [][]match) (err error) {
	var distinct []match
	var publishers []string
	rows := map[freecore.Stamp]int{}
	for i, matches := range ranked {
		a := &found.Answers[i]
		for _, m := range matches {
			row, isKnown := rows[m.stamp]
			if !isKnown {
				row = len(distinct)
				rows[m.stamp], distinct, publishers = row, append(distinct, m), append(publishers, m.Publisher)
			}
			a.Rows, a.Scores = append(a.Rows, row), append(a.Scores, m.score)
		}
	}
	found.IDs, found.Publishers = idsOf(distinct), table.NewStrings(fcquery.Publisher, publishers)
	if s.WithColumns {
		found.Others, err = s.client.columnsOf(s.ctx, distinct)
	}
	return err
}

// rank gives a query's best matches. FreeCore's own ids are references, so exclusions and the order
// of ties are settled here.
func (s *Searcher) rank(ctx context.Context, query freecore.Query, a *fcquery.Answer) ([]match, error) {
	asked := query
	asked.Exclude, asked.Top = nil, 0
	if query.Like != nil && query.Top > 0 { // only lists of signatures cut their replies short
		asked.Top = query.Top + len(query.Exclude)
	}
	for ; ; asked.Top *= 2 {
		answer, cost, err := s.client.search(ctx, asked)
		if err != nil {
			return nil, err
		}
		a.Cost, a.Checked, a.Complete = a.Cost.Then(cost), answer.Checked, answer.Complete
		matches, err := s.rankMatches(answer.Matches, query.Exclude)
		if err != nil || asked.Top == 0 || len(matches) >= query.Top || len(answer.Matches) < asked.Top {
			return slices.Clone(freecore.Best(matches, query.Top)), err
		}
	}
}

// rankMatches ranks matches, of which it keeps one for a publication that has two versions just now.
func (s *Searcher) rankMatches(all []freecore.Match, excluded []string) ([]match, error) {
	matches, isTaken := make([]match, 0, len(all)), make(map[Name]bool, len(all))
	for _, found := range all {
		d := wire.NewDecoder([]byte(found.ID))
		m := match{decodeReference(d), found.Stamp, found.Score}
		if err := finishAnswer(d); err != nil {
			return nil, err
		}
		isExcluded := slices.Contains(excluded, m.ID) && (s.Publisher == "" || s.Publisher == m.Publisher)
		if !isExcluded && !isTaken[m.Name] {
			matches, isTaken[m.Name] = append(matches, m), true
		}
	}
	slices.SortFunc(matches, func(a, b match) int {
		if order := cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.order, b.order)); order != 0 {
			return order
		}
		return strings.Compare(a.Publisher, b.Publisher)
	})
	return matches, nil
}

// search runs a freecore.Search, wave by wave.
func (c *Client) search(ctx context.Context, query freecore.Query) (answer freecore.Answer, cost overlay.Cost, err error) {
	search, envelopes, err := freecore.NewSearch(c.scheme, query, overlay.NoView{}.Address())
	if err != nil {
		return answer, cost, err
	}
	isComplete := true
	for len(envelopes) > 0 {
		items := itemsOf(envelopes)
		wave, err := c.route(ctx, opServe, items)
		if cost = cost.Then(wave); err != nil {
			return answer, cost, err
		}
		var next []overlay.Envelope
		for i, it := range items {
			d := wire.NewDecoder(it.answer)
			reply := freecore.DecodeReply(d, envelopes[i].Message)
			if err := finishAnswer(d); err != nil {
				return answer, cost, err
			}
			next, isComplete = append(next, search.Handle(reply)...), isComplete && it.coverage == complete
		}
		envelopes = next
	}
	answer = search.Answer()
	answer.Complete = answer.Complete && isComplete
	return answer, cost, nil
}
