package replica

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"gossipdex/internal/batch"
	"gossipdex/internal/replica/roster"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Response is what one sharer's Respond gave, or why that is not known.
type Response struct {
	Publisher string
	Body      []byte
	Err       error
}

// Gathered is the responses of the sharers, in the order of their publishers.
type Gathered struct {
	Responses []Response
	// Complete says that a majority has confirmed who shares, that somebody does, and that none has an Err.
	Complete bool
	Cost     overlay.Cost
}

// ErrAway is the cause for a sharer that the other servers have not heard from for some seconds.
var ErrAway = errors.New("it is away")

// Sharers names the publishers that shared at the last Look, in order.
func (c *Client) Sharers() []string {
	return batch.Map(c.view.Sharers(), func(s roster.Server) string { return s.Publisher })
}

// Gather asks the sharers of the last Look, all at once. It leaves out those for which there is no request.
func (c *Client) Gather(requestFor func(publisher string) []byte) Gathered {
	c.cost = overlay.Cost{}
	sharers := c.view.Sharers()
	var all, open []*inquiry
	for _, sharer := range sharers {
		body := requestFor(sharer.Publisher)
		if body == nil {
			continue
		}
		q := &inquiry{server: sharer.ID, progressed: c.Link.Now(), mayRetry: c.doubt == nil}
		q.request = shareRequest{publisher: sharer.Publisher, job: c.Rand.Uint64(), body: body}
		q.Response = Response{Publisher: sharer.Publisher, Err: c.excuse(sharer)}
		all = append(all, q)
		if q.Err == nil {
			open = append(open, q)
		}
	}
	for len(open) > 0 {
		open = c.inquire(open)
	}
	hasFailed := slices.ContainsFunc(all, func(q *inquiry) bool { return q.Err != nil })
	return Gathered{
		Responses: batch.Map(all, func(q *inquiry) Response { return q.Response }),
		Complete:  c.doubt == nil && len(all) > 0 && len(all) == len(sharers) && !hasFailed,
		Cost:      c.cost,
	}
}

// inquiry is a request to one sharer, and what has come of it.
type inquiry struct {
	server  roster.ID
	request shareRequest
	// finished is the sharer's latest count of jobs, and progressed is when that last rose.
	finished   uint64
	progressed time.Duration
	// mayRetry forgives one failed call to a sharer that the others still hear.
	mayRetry bool
	Response
}

// lapse is a sharer's failure to answer, which stands for its answers until some time.
type lapse struct {
	cause error
	until time.Duration
}

// restFactor times the wait that a sharer has wasted passes before it is asked again. So the silent take
// a small part of the time of many queries, and one that merely refused a connection is soon tried again.
const restFactor = 10

// excuse says why a sharer is not worth asking now, or is nil. A roster in doubt may be wrong about who is away.
func (c *Client) excuse(sharer roster.Server) error {
	if sharer.IsAway && c.doubt == nil {
		return ErrAway
	}
	if last := c.lapses[sharer.ID]; c.Link.Now() < last.until {
		return last.cause
	}
	return nil
}

// inquire is one round. It gives the inquiries that need another.
func (c *Client) inquire(open []*inquiry) (pending []*inquiry) {
	calls := batch.Map(open, func(q *inquiry) Call { return Call{To: c.locatorOf(q.server), Request: wire.Marshal(q.request)} })
	asked := c.Link.Now()
	c.exchange(calls, callTimeout)
	for i, q := range open {
		if !c.conclude(q, calls[i], asked) {
			pending = append(pending, q)
		}
	}
	return pending
}

// conclude takes what came of a call that was made at some time, and reports whether the inquiry is over.
func (c *Client) conclude(q *inquiry, call Call, asked time.Duration) bool {
	reply, err := shareReplyIn(call)
	switch {
	case call.Err != nil && q.mayRetry:
		q.mayRetry = false
		c.failures[q.server]++
		return false
	case call.Err != nil:
		c.giveUp(q, err)
	case err != nil:
		q.Err = err
	case !reply.isPending:
		q.Body = reply.body
	case reply.finished == q.finished && asked-q.progressed > c.Timeout:
		c.giveUp(q, fmt.Errorf("it was still at work after %v (--timeout allows more)", c.Timeout))
	default:
		q.repeat(reply.finished, c.Link.Now())
		return false
	}
	return true
}

func (q *inquiry) repeat(finished uint64, now time.Duration) {
	q.request.isRepeat = true
	q.request.body = nil
	if finished != q.finished {
		q.finished = finished
		q.progressed = now
	}
}

func (c *Client) giveUp(q *inquiry, cause error) {
	now := c.Link.Now()
	q.Err = cause
	c.lapses[q.server] = lapse{cause, now + restFactor*(now-q.progressed)}
}
