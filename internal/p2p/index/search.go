package index

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Match is a publication that answers a query.
type Match struct {
	reference
	Stamp freecore.Stamp
	Score float64
}

// Answer is a freecore.Answer whose matches have their publishers, with its cost.
type Answer struct {
	Matches  []Match
	Checked  int
	Complete bool
	Cost     overlay.Cost
}

// Search gives a query's best matches. Its Exclude means the ids of one publisher, or of all if that
// is empty. FreeCore's own ids are references, so exclusions and the order of ties are decided here.
func (c *Client) Search(ctx context.Context, query freecore.Query, publisher string) (Answer, error) {
	asked := freecore.Query{Criteria: query.Criteria, Like: query.Like}
	if query.Like != nil && query.Top > 0 { // only lists of signatures cut their replies short
		asked.Top = query.Top + len(query.Exclude)
	}
	var cost overlay.Cost
	for ; ; asked.Top *= 2 {
		found, err := c.search(ctx, asked, &cost)
		if err != nil {
			return Answer{}, err
		}
		matches, err := rank(found.Matches, query.Exclude, publisher)
		if err != nil || asked.Top == 0 || len(matches) >= query.Top || len(found.Matches) < asked.Top {
			return Answer{slices.Clone(freecore.Best(matches, query.Top)), found.Checked, found.Complete, cost}, err
		}
	}
}

// rank sorts matches, of which it keeps one for a publication that has two versions just now.
func rank(all []freecore.Match, excluded []string, publisher string) ([]Match, error) {
	matches := make([]Match, 0, len(all))
	isTaken := make(map[Name]bool, len(all))
	for _, found := range all {
		d := wire.NewDecoder([]byte(found.ID))
		m := Match{decodeReference(d), found.Stamp, found.Score}
		if err := finishAnswer(d); err != nil {
			return nil, err
		}
		isExcluded := slices.Contains(excluded, m.ID) && (publisher == "" || publisher == m.Publisher)
		if !isExcluded && !isTaken[m.Name] {
			matches = append(matches, m)
			isTaken[m.Name] = true
		}
	}
	slices.SortFunc(matches, func(a, b Match) int {
		if order := cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.order, b.order)); order != 0 {
			return order
		}
		return strings.Compare(a.Publisher, b.Publisher)
	})
	return matches, nil
}

// search runs a freecore.Search, round by round, and adds to its cost.
func (c *Client) search(ctx context.Context, query freecore.Query, cost *overlay.Cost) (freecore.Answer, error) {
	search, envelopes, err := freecore.NewSearch(c.scheme, query, overlay.NoView{}.Address())
	if err != nil {
		return freecore.Answer{}, err
	}
	isComplete := true
	for len(envelopes) > 0 {
		items := itemsOf(envelopes)
		spent, err := c.route(ctx, opServe, items)
		if err != nil {
			return freecore.Answer{}, err
		}
		*cost = cost.Then(spent)
		var next []overlay.Envelope
		for i, it := range items {
			d := wire.NewDecoder(it.answer)
			reply := freecore.DecodeReply(d, envelopes[i].Message)
			if err := finishAnswer(d); err != nil {
				return freecore.Answer{}, err
			}
			next = append(next, search.Handle(reply)...)
			isComplete = isComplete && it.coverage == complete
		}
		envelopes = next
	}
	answer := search.Answer()
	answer.Complete = answer.Complete && isComplete
	return answer, nil
}
