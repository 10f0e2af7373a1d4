package replica

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/replica/roster"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Query is a freecore.Query to a network of many publishers.
type Query struct {
	freecore.Query
	// Publisher, if not empty, is the only one whose ids Exclude means.
	Publisher string
	// WithRows asks for each match's Row.
	WithRows bool
}

// Match is a document that answers a query.
type Match struct {
	Reference
	Stamp freecore.Stamp
	Score float64
	Row   []byte
}

// Answer is a freecore.Answer whose matches have their publishers, with its cost.
type Answer struct {
	Matches   []Match
	Checked   int
	Complete  bool
	Total     int
	IsCounted bool
	Cost      overlay.Cost
}

// Search gives a query's best matches at one moment, which is that of the last Look or later.
func (c *Client) Search(q Query) (answer Answer, err error) {
	c.cost = overlay.Cost{}
	err = c.atOneMoment(func() (err error) {
		answer, err = c.searchOnce(q)
		return err
	})
	answer.Cost = c.cost
	return answer, err
}

// atOneMoment reads again from the start whenever the servers no longer keep its moment.
func (c *Client) atOneMoment(read func() error) error {
	const mostTries = 10
	defer func() { c.isSlow = false }()
	for tries := 1; ; tries++ {
		start := c.Link.Now()
		err := read()
		if !errors.Is(err, errExpired) || tries == mostTries {
			return err
		}
		c.isSlow = c.isSlow || c.Link.Now()-start > renewInterval
		if err := c.Look(); err != nil {
			return err
		}
	}
}

// keepMoment tells all servers, now and then, that a slow read still needs its moment.
func (c *Client) keepMoment() {
	if !c.isSlow || c.Link.Now()-c.reminded < renewInterval {
		return
	}
	calls := batch.Map(c.view.Present(), func(id roster.ID) Call {
		return Call{To: c.locatorOf(id), Request: c.request(opAwait, 0, id, nil)}
	})
	c.exchange(calls, renewInterval)
	c.reminded = c.Link.Now()
}

// searchOnce asks for more matches until enough are left. FreeCore's ids are references, so it cannot exclude by itself.
func (c *Client) searchOnce(q Query) (Answer, error) {
	criteria, err := c.simplified(q.Criteria)
	if err != nil {
		return Answer{}, err
	}
	asked := freecore.Query{Criteria: criteria, Like: q.Like, Count: q.Count}
	// A match that may have to be dropped can only be counted here.
	mayDrop := len(q.Exclude) > 0 || firstTrusted(c.view.State) > 0
	if q.Top > 0 && (!q.Count || !mayDrop) {
		asked.Top = q.Top + len(q.Exclude)
	}
	for ; ; asked.Top *= 2 {
		found, err := c.searchLists(asked)
		if err != nil {
			return Answer{}, err
		}
		answer, err := c.sift(q, found)
		if err != nil {
			return Answer{}, err
		}
		if asked.Top > 0 && len(answer.Matches) < q.Top && len(found.Matches) >= asked.Top {
			continue
		}
		total := found.Total - len(found.Matches) + len(answer.Matches)
		answer.Matches = freecore.Best(answer.Matches, q.Top)
		if q.WithRows {
			err = c.consultDirectory(&answer, func(Match) bool { return true })
		}
		answer.Complete = answer.Complete && !c.isBestEffort()
		if found.IsCounted && answer.Complete && (!mayDrop || found.Total == len(found.Matches)) {
			answer.Total, answer.IsCounted = total, true
		}
		return answer, err
	}
}

// sift drops the matches that are excluded. Once a shard has been given up, lists may keep what
// nobody could remove, so the directory must vouch for older matches.
func (c *Client) sift(q Query, found freecore.Answer) (Answer, error) {
	answer := Answer{Matches: make([]Match, 0, len(found.Matches)), Checked: found.Checked, Complete: found.Complete}
	for _, m := range found.Matches {
		reference, err := decodeReference([]byte(m.ID))
		if err != nil {
			return Answer{}, err
		}
		if !slices.Contains(q.Exclude, reference.ID) || q.Publisher != "" && q.Publisher != reference.Publisher {
			answer.Matches = append(answer.Matches, Match{Reference: reference, Stamp: m.Stamp, Score: m.Score})
		}
	}
	trusted := firstTrusted(c.view.State)
	err := c.consultDirectory(&answer, func(m Match) bool { return m.Stamp < trusted })
	return answer, err
}

// consultDirectory gives some matches their rows, and drops those of them that it does not list.
func (c *Client) consultDirectory(answer *Answer, isInQuestion func(Match) bool) error {
	if !slices.ContainsFunc(answer.Matches, isInQuestion) {
		return nil
	}
	var unknown []Name
	for _, m := range answer.Matches {
		if _, isKnown := c.listings[m.Name]; !isKnown && isInQuestion(m) {
			unknown = append(unknown, m.Name)
		}
	}
	listings, err := c.lookUp(unknown)
	maps.Copy(c.listings, listings)
	kept := answer.Matches[:0]
	for _, m := range answer.Matches {
		l, isKnown := c.listings[m.Name]
		m.Row = l.Row
		answer.Complete = answer.Complete && (isKnown || !isInQuestion(m))
		if !isKnown || l.stamp == m.Stamp {
			kept = append(kept, m)
		}
	}
	answer.Matches = kept
	return err
}

// stretch is a request for a list's records from a stamp on.
type stretch struct {
	overlay.Envelope
	from freecore.Stamp
}

func (s *stretch) Encode(e *wire.Encoder) {
	e.Uint(uint64(s.from))
	s.Envelope.Encode(e)
}

// searchLists runs a freecore.Search, round by round.
func (c *Client) searchLists(query freecore.Query) (freecore.Answer, error) {
	search, out, err := freecore.NewSearch(c.Scheme, query, overlay.NoView{}.Address())
	if err != nil {
		return freecore.Answer{}, err
	}
	var next []stretch
	omitted := 0 // matches that servers did not send, as they could not rank
	for len(out)+len(next) > 0 {
		asked := slices.Grow(next, len(out))
		for _, envelope := range out {
			asked = append(asked, stretch{Envelope: envelope})
		}
		out, next = nil, nil
		items := make([]*item, len(asked))
		for i := range asked {
			items[i] = &item{shard: c.view.ShardOf(asked[i].To, asked[i].Class), body: wire.Marshal(&asked[i])}
		}
		if err := c.ask(opServe, query.Top, byShard(items)); err != nil {
			return freecore.Answer{}, err
		}
		for i, it := range items {
			if it.answer == nil {
				continue
			}
			d := wire.NewDecoder(it.answer)
			rest := freecore.Stamp(d.Uint())
			omitted += d.Int(math.MaxInt32)
			reply := freecore.DecodeReply(d, asked[i].Message)
			d.Require(rest == 0 || rest > asked[i].from, "the list goes backwards")
			if err := finishReply(d); err != nil {
				return freecore.Answer{}, err
			}
			if rest == 0 {
				out = append(out, search.Handle(reply)...)
			} else {
				out = append(out, search.HandlePart(reply)...)
				next = append(next, stretch{asked[i].Envelope, rest})
			}
		}
	}
	answer := search.Answer()
	answer.Total += omitted
	return answer, nil
}

func byShard(items []*item) []*item {
	return slices.SortedFunc(slices.Values(items), func(a, b *item) int { return cmp.Compare(a.shard, b.shard) })
}
