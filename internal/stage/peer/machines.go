package peer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"gossipdex/internal/replica"
	"gossipdex/internal/share"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

var errNoSharer = errors.New("it holds sparse signatures, and no server of the network shares any (peer serve --share does)")

// AskSharers answers a table of sparse signatures from the machines that share. The warnings name those that gave no answer.
func (s *Searcher) AskSharers(t table.Table, options fcquery.Options, progress func(done int)) (_ fcquery.Results, warnings []string, _ error) {
	if len(s.Client.Sharers()) == 0 {
		return fcquery.Results{}, nil, t.Errorf("%w", errNoSharer)
	}
	m := &machines{idle: s.forks(), causes: map[string]error{}}
	start := time.Now()
	results, err := fcquery.Sharing{Machines: m, InFlight: s.InFlight, IsReal: true, Publisher: s.Publisher}.Like(t, options, progress)
	s.elapsed = time.Since(start)
	s.latencies = m.latencies
	if err == nil && s.WithThumbnails {
		err = m.addThumbnails(&results.Found)
	}
	shareTraffic(results.Answers, s.Client.Host.Traffic())
	return results, m.warnings(), err
}

// machines is the share.Machines of a real network.
type machines struct {
	idle chan *replica.Client

	mutex     sync.Mutex
	latencies []time.Duration
	// causes has the first cause of each thing to warn of.
	causes map[string]error
}

// Ask implements share.Machines.
func (m *machines) Ask(request []byte) (share.Round, error) {
	request = slices.Concat([]byte{askMatches}, request)
	client := <-m.idle
	start := time.Now()
	gathered := client.Gather(func(string) []byte { return request })
	m.idle <- client
	m.noteLatency(time.Since(start))
	round := share.Round{Cost: gathered.Cost, Complete: gathered.Complete}
	for _, r := range gathered.Responses {
		if r.Err != nil {
			m.warn("no answer from "+r.Publisher, r.Err)
		} else {
			round.Replies = append(round.Replies, share.Reply{Publisher: r.Publisher, Body: r.Body})
		}
	}
	return round, nil
}

func (m *machines) noteLatency(latency time.Duration) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.latencies = append(m.latencies, latency)
}

func (m *machines) warn(what string, cause error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.causes[what] == nil {
		m.causes[what] = cause
	}
}

func (m *machines) warnings() (lines []string) {
	for _, what := range slices.Sorted(maps.Keys(m.causes)) {
		lines = append(lines, fmt.Sprintf("%s: %v", what, m.causes[what]))
	}
	return lines
}
