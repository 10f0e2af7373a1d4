package freecore

import (
	"cmp"
	"errors"
	"slices"

	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
)

// ErrEmptyQuery refuses a query that every publication would match, with a score of 0.
var ErrEmptyQuery = errors.New("the query has no keywords")

// Criteria is what a holder needs to judge a publication.
type Criteria struct {
	Keywords keywords.Set
	Exact    bool    // the description must have these keywords and no others
	MinScore float64 // the paper's threshold; a score that equals it passes
}

// score is the share of the description's keywords that the query names, if the description fits the query.
func (c Criteria) score(description keywords.Set) (score float64, fits bool) {
	if c.Exact && len(description) != len(c.Keywords) || !description.Includes(c.Keywords) {
		return 0, false
	}
	return float64(len(c.Keywords)) / float64(len(description)), true
}

// Query is a search as its user puts it.
type Query struct {
	Criteria
	Top     int      // how many matches to keep; 0 keeps all
	Exclude []string // ids to leave out
}

// Best cuts ranked matches down to Top.
func (q Query) Best(ranked []Match) []Match {
	if q.Top == 0 {
		return ranked
	}
	return ranked[:min(q.Top, len(ranked))]
}

// Match is a publication that answers a query.
type Match struct {
	Stamp Stamp
	ID    string
	Score float64
}

// Answer is what a search found.
type Answer struct {
	Matches      []Match // best first
	BloomMatches int     // publications whose filters fit the query's, before their keywords were checked
	Complete     bool    // every peer that was asked has replied
}

// Search is the coordinator of one query, at the peer that asks it.
type Search struct {
	peer    *Peer
	query   Query
	awaited int // replies
	found   Answer
}

// Search starts a query, and gives the envelopes to send for it.
func (p *Peer) Search(query Query) (*Search, []overlay.Envelope, error) {
	if len(query.Keywords) == 0 {
		return nil, nil, ErrEmptyQuery
	}
	s := &Search{peer: p, query: query}
	filter := p.shape.Filter(query.Keywords)
	if query.Exact {
		return s, s.askHolders([]Filter{filter}), nil
	}
	plan, first := newPlan(p.shape, filter, p.view.Address())
	s.awaited++
	return s, []overlay.Envelope{{To: first, Message: plan}}, nil
}

// askHolders is the loop of Algorithm 3, with all its requests sent at once.
func (s *Search) askHolders(filters []Filter) []overlay.Envelope {
	out := make([]overlay.Envelope, len(filters))
	for i, filter := range filters {
		out[i] = overlay.Envelope{To: filter.Key(), Message: scoreRequest{s.peer.view.Address(), filter, s.query.Criteria}}
	}
	s.awaited += len(out)
	return out
}

// Handle takes a reply, and gives the envelopes that the search sends in turn.
func (s *Search) Handle(reply overlay.Envelope) []overlay.Envelope {
	switch m := reply.Message.(type) {
	case located:
		s.awaited--
		return s.askHolders(m)
	case scores:
		s.awaited--
		s.found.BloomMatches += m.held
		for _, match := range m.matches {
			if !slices.Contains(s.query.Exclude, match.ID) {
				s.found.Matches = append(s.found.Matches, match)
			}
		}
	}
	return nil
}

// Answer ranks what the replies so far have brought.
func (s *Search) Answer() Answer {
	answer := s.found
	slices.SortFunc(answer.Matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Stamp, b.Stamp))
	})
	answer.Matches = slices.Clone(s.query.Best(answer.Matches))
	answer.Complete = s.awaited == 0
	return answer
}
