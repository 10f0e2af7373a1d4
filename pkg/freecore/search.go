package freecore

import (
	"cmp"
	"errors"
	"slices"

	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// ErrEmptyQuery refuses a query that every publication would match, with a score of 0.
var ErrEmptyQuery = errors.New("the query has no keywords")

// ErrCompound refuses a query that a scheme would answer wrongly.
var ErrCompound = errors.New("the scheme only finds documents that have all of some keywords")

// Query is a search as its user puts it.
type Query struct {
	Criteria
	// Like, if not nil, ranks by signature. Keywords then only restrict, and Conditions are not used.
	Like    *Like
	Top     int      // how many matches to keep; 0 keeps all
	Exclude []string // ids to leave out
	// Count asks for the Total of a search by keywords, even if that takes more messages.
	Count bool
}

// wanted is how many of the best matches are sure to hold the query's Top, or 0 for all.
func (q Query) wanted() int {
	if q.Top == 0 {
		return 0
	}
	return q.Top + len(q.Exclude)
}

// needsAll reports whether every match must be found, so that nothing is gained by choosing among the candidates.
func (q Query) needsAll() bool { return q.Count || q.Top == 0 }

// Best cuts ranked matches down to a query's Top.
func Best[M any](ranked []M, top int) []M {
	if top == 0 {
		return ranked
	}
	return ranked[:min(top, len(ranked))]
}

// Match is a publication that answers a query.
type Match struct {
	Stamp Stamp
	ID    string
	Score float64
}

func bestFirst(a, b Match) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Compare(a.Stamp, b.Stamp)
}

// Answer is what a search found.
type Answer struct {
	Matches  []Match // best first
	Checked  int     // the publications whose filters fitted the query's, or the signatures that were scored
	Complete bool    // every peer that was asked has replied
	// Total is how many matches there are before Top cuts them, if IsCounted.
	Total     int
	IsCounted bool
}

// QueryPlan is how a scheme runs one search.
type QueryPlan struct {
	First []overlay.Envelope
	// Extra is how many replies will come beyond one for each envelope that the coordinator sends.
	Extra int
	// Next takes each reply that is not Scores, and gives the envelopes to send in turn.
	Next func(reply wire.Message) []overlay.Envelope
	// holders, if not nil, may put off requests until all else has been answered.
	holders *holderSelector
	// isSettled, if not nil, reports whether all the replies that announce others have come.
	isSettled func() bool
}

// Search is the coordinator of one query, at the peer that asks it.
type Search struct {
	query   Query
	plan    QueryPlan
	awaited int // replies
	found   Answer
}

// NewSearch starts a query at the peer with this address, and gives the envelopes to send for it.
func NewSearch(scheme Scheme, query Query, coordinator overlay.Key) (*Search, []overlay.Envelope, error) {
	var plan QueryPlan
	switch compound, isCompound := scheme.(CompoundScheme); {
	case query.Like != nil:
		plan = query.Like.plan(query, coordinator)
	case !query.canLead():
		return nil, nil, ErrEmptyQuery
	case isCompound && (query.IsCompound() || query.needsAll() && !query.Exact):
		plan = compound.SearchCompound(query, coordinator)
	case query.IsCompound():
		return nil, nil, ErrCompound
	default:
		plan = scheme.Search(query.Criteria, coordinator)
	}
	if plan.holders != nil && !query.Count {
		plan.holders.wanted = query.wanted()
	}
	return &Search{query: query, plan: plan, awaited: len(plan.First) + plan.Extra}, plan.First, nil
}

// Handle takes a reply, which must come only once, and gives the envelopes that the search sends in turn.
func (s *Search) Handle(reply wire.Message) (out []overlay.Envelope) {
	switch reply := reply.(type) {
	case Scores:
		s.take(reply)
	case *scoredPage:
		s.take(reply.scores)
		out = s.plan.Next(reply)
	case *relayed:
		s.awaited += reply.pages + reply.holders
		out = s.plan.Next(reply)
	default:
		out = s.plan.Next(reply)
	}
	s.awaited += len(out) - 1
	if s.awaited == 0 && s.plan.holders != nil && len(s.plan.holders.deferred) > 0 {
		out = s.plan.holders.askDeferred(s.cutoff())
		s.awaited = len(out)
	}
	return out
}

// HandlePart takes the reply for one stretch of a list's records, when that for the next is to follow.
// Only lists of Publications and of Signatures may be served in stretches.
func (s *Search) HandlePart(reply wire.Message) []overlay.Envelope {
	s.awaited++
	return s.Handle(reply)
}

// cutoff is the score that a further match needs to rank.
func (s *Search) cutoff() float64 {
	if best := s.Answer().Matches; len(best) > 0 && len(best) == s.query.Top {
		return best[len(best)-1].Score
	}
	return 0
}

func (s *Search) take(scores Scores) {
	s.found.Checked += scores.Checked
	for _, match := range scores.Matches {
		if !slices.Contains(s.query.Exclude, match.ID) {
			s.found.Matches = append(s.found.Matches, match)
		}
	}
}

// Complete reports whether every reply has come.
func (s *Search) Complete() bool {
	return s.awaited == 0 && (s.plan.isSettled == nil || s.plan.isSettled())
}

// Answer ranks what the replies so far have brought.
func (s *Search) Answer() Answer {
	slices.SortFunc(s.found.Matches, bestFirst)
	s.found.Matches = slices.Compact(s.found.Matches) // a publication may have been sent twice
	answer := Answer{Matches: slices.Clone(Best(s.found.Matches, s.query.Top)), Checked: s.found.Checked, Complete: s.Complete()}
	if s.plan.holders != nil {
		answer.Checked += len(s.plan.holders.deferred)
	}
	if total, isKnown := s.total(); isKnown && answer.Complete {
		answer.Total, answer.IsCounted = total, true
	}
	return answer
}

// total counts the matches, unless some were never asked for or never sent.
func (s *Search) total() (count int, isKnown bool) {
	switch q, found := s.query, len(s.found.Matches); {
	case q.Like == nil:
		return found, s.plan.holders == nil || len(s.plan.holders.deferred) == 0
	case !q.canLead(): // cells do not lead to every signature
		return 0, false
	case q.Top == 0 || found < q.Top:
		return found, true
	default:
		return s.found.Checked, q.Like.MinScore == nil && len(q.Exclude) == 0
	}
}
