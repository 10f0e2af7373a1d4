package peer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"gossipdex/internal/batch"
	"gossipdex/internal/p2p/index"
	"gossipdex/internal/replica"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/freecore"
)

// Searcher is the fcquery.Source of a real network.
type Searcher struct {
	Client    *index.Client
	InFlight  int    // how many queries are asked at a time
	Publisher string // if not empty, the only one whose ids a query's Exclude means
	// WithThumbnails has AskSharers fetch those that their owners offer.
	WithThumbnails bool

	latencies []time.Duration
	elapsed   time.Duration
}

// MayHoldText implements fcquery.Source. Only the moment of each search can tell.
func (*Searcher) MayHoldText() bool { return true }

// Answer implements fcquery.Source.
func (s *Searcher) Answer(queries []freecore.Query, options fcquery.Options, progress func(done int)) (fcquery.Found, error) {
	answers := make([]replica.Answer, len(queries))
	s.latencies = make([]time.Duration, len(queries))
	idle := s.forks()
	// Only the results tell of the text columns, so no query waits for those.
	var textColumns []string
	var aside errgroup.Group
	fork := s.Client.Fork()
	aside.Go(func() (err error) {
		textColumns, err = allTextColumns(fork)
		return err
	})
	start := time.Now()
	err := fcquery.AskEach(len(queries), s.InFlight, progress, func(i int) (err error) {
		client := <-idle
		asked := time.Now()
		answers[i], err = client.Search(replica.Query{Query: queries[i], Publisher: s.Publisher, WithRows: !options.IDsOnly})
		s.latencies[i] = time.Since(asked)
		idle <- client
		return err
	})
	s.elapsed = time.Since(start)
	if err := cmp.Or(err, aside.Wait()); err != nil {
		return fcquery.Found{}, err
	}
	found, err := collect(answers)
	found.TextColumns = textColumns
	shareTraffic(found.Answers, s.Client.Host.Traffic())
	return found, err
}

// forks has a client for each query in flight.
func (s *Searcher) forks() chan *replica.Client {
	idle := make(chan *replica.Client, s.InFlight)
	for range s.InFlight {
		idle <- s.Client.Fork()
	}
	return idle
}

// shareTraffic deals out the bytes that were no query's own, such as handshakes and the roster, so that the answers' add up to the sockets'.
func shareTraffic(answers []fcquery.Answer, total int64) {
	for _, answer := range answers {
		total -= answer.Cost.Bytes
	}
	for i := range answers {
		share := max(0, total) / int64(len(answers)-i)
		answers[i].Cost.Bytes += share
		total -= share
	}
}

// collect makes a table of the documents that some query found.
func collect(answers []replica.Answer) (found fcquery.Found, err error) {
	// Two queries may have found different versions of a document.
	type version struct {
		stamp freecore.Stamp
		row   string
	}
	found.Settings = map[string]any{"scheme": fcindex.Fast}
	var distinct []replica.Match
	rows := map[version]int{}
	for _, answer := range answers {
		a := fcquery.Answer{Checked: answer.Checked, Cost: answer.Cost, Complete: answer.Complete, Total: answer.Total, IsCounted: answer.IsCounted}
		for _, m := range answer.Matches {
			v := version{m.Stamp, string(m.Row)}
			row, isKnown := rows[v]
			if !isKnown {
				row = len(distinct)
				rows[v] = row
				distinct = append(distinct, m)
			}
			a.Rows = append(a.Rows, row)
			a.Scores = append(a.Scores, m.Score)
		}
		found.Answers = append(found.Answers, a)
	}
	others, err := columnsOf(distinct)
	found.SetPublished(idsOf(distinct), batch.Map(distinct, func(m replica.Match) string { return m.Publisher }), others)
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
