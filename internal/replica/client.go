package replica

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"gossipdex/internal/replica/roster"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Link is a client's way to the servers, and its clock. A client works in rounds, and goes on only when its link returns.
type Link interface {
	// Exchange makes the calls at the same time, and gives each a Reply from Server.Answer or an Err.
	// It may pass the timeout while bytes still move.
	Exchange(calls []Call, timeout time.Duration)
	// Sleep returns an error if the client should give up.
	Sleep(time.Duration) error
	Now() time.Duration
}

// Call is a request to whoever is at a locator or address.
type Call struct {
	To             string
	Request, Reply []byte
	Err            error
}

// ClientConfig is what a client is started with.
type ClientConfig struct {
	Scheme freecore.Fast
	Sizes
	Link Link
	Rand *rand.Rand
	Join []string
	// Timeout is how long to wait for servers that make no progress.
	Timeout time.Duration
	// IsImporter publishes while the network imports, and only then. It replaces nothing.
	IsImporter bool
}

// Client publishes and searches, for one goroutine. It stores nothing.
type Client struct {
	ClientConfig
	// view is the newest that it has had, and entrance is where it asks first for the next.
	view     View
	entrance string
	// entered is the server at the entrance, which need not be dialled again by its locator.
	entered roster.ID
	// moment is what searches see. If there is a doubt, it is only the best that was in reach.
	moment roster.Snapshot
	doubt  error
	// isSlow says that a read has outlasted its moment, and reminded when the servers were last told of the new one.
	isSlow   bool
	reminded time.Duration
	// listings were fetched at that moment.
	listings map[Name]listing
	// mayHoldText is nil until a search has needed to know it of that moment.
	mayHoldText *bool

	// failures counts a server's failed calls since it last replied. One that was never dialled is not listed.
	failures map[roster.ID]int
	// lapses has the sharers that lately gave no answer.
	lapses map[roster.ID]lapse
	// timeouts counts the rounds that took too long.
	timeouts int
	cost     overlay.Cost
	open     openBatch
}

// NewClient calls nobody yet.
func NewClient(c ClientConfig) *Client {
	return &Client{ClientConfig: c, entrance: c.Join[0], failures: map[roster.ID]int{}, lapses: map[roster.ID]lapse{}}
}

// Fork is a client for another goroutine, which searches at the same moment and prefers the same servers.
func (c *Client) Fork() *Client {
	fork := *c
	fork.Rand = rand.New(rand.NewPCG(c.Rand.Uint64(), 0))
	fork.failures = maps.Clone(c.failures)
	fork.lapses = maps.Clone(c.lapses)
	fork.listings = map[Name]listing{}
	return &fork
}

// Servers counts those that were present at the last Look.
func (c *Client) Servers() int { return len(c.view.Present()) }

// IsBlank reports whether nothing had ever been published at the last Look.
func (c *Client) IsBlank() bool { return c.view.Commits == 0 }

// Doubt says why no answer will be complete since the last Look, or is nil.
func (c *Client) Doubt() error { return c.doubt }

// locatorOf is where to call a server. One that has failed at the entrance may have moved.
func (c *Client) locatorOf(id roster.ID) string {
	if id == c.entered && c.failures[id] == 0 {
		return c.entrance
	}
	return c.view.Server(id).Locator
}

var errNoMajority = fmt.Errorf("%w to make a majority", roster.ErrOutOfReach)

// Look moves the moment that searches see to now. Without a majority it settles for the newest that it can find.
func (c *Client) Look() error {
	for wait := c.newWait(); ; {
		cause := c.refresh()
		if cause == nil && c.view.IsImporting() {
			cause = roster.ErrImporting
		}
		if cause != nil && !c.view.IsCutOff {
			err := wait.pause(cause)
			if err == nil {
				continue
			}
			if c.view.State == nil {
				return fmt.Errorf("cannot join %w", err)
			}
		}
		if cause == nil && !c.view.OutnumbersAbsent() {
			cause = errNoMajority
		}
		c.pin(cause)
		return nil
	}
}

func (c *Client) pin(doubt error) {
	c.moment = c.view.Snapshot()
	c.doubt = doubt
	c.mayHoldText = nil
	c.listings = map[Name]listing{}
}

// viewTimeout leaves time to dial, beside what a server waits for raft.
const viewTimeout = viewTicks*TickInterval + 2*time.Second

// refresh tries once for a fresh view: at the entrance, and else at some others.
func (c *Client) refresh() error {
	const mostOthers = 8
	request := []byte{byte(opView)}
	cause := c.consult([]string{c.entrance}, request)
	if cause == nil {
		return nil
	}
	var others []string
	if c.view.State != nil {
		for _, at := range c.Rand.Perm(len(c.view.Servers)) {
			others = append(others, c.view.Servers[at].Locator)
		}
	}
	others = slices.Concat(c.Join, others[:min(len(others), mostOthers)])
	if len(others) == 1 {
		return cause
	}
	return c.consult(others, request)
}

// propose tries once to have a note applied. The view then shows what came of it.
func (c *Client) propose(note roster.Note) error {
	request := wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.Uint(uint64(opPropose))
		note.Encode(e)
	}))
	if c.consult([]string{c.entrance}, request) == nil {
		return nil
	}
	return c.refresh()
}

// consult takes the views that some servers reply with, and returns an error unless one is fresh.
func (c *Client) consult(addresses []string, request []byte) error {
	calls := make([]Call, len(addresses))
	for i, to := range addresses {
		calls[i] = Call{To: to, Request: request}
	}
	c.exchange(calls, viewTimeout)
	var isFresh, isCutOff bool
	var cause error
	for _, call := range calls {
		view, err := c.viewIn(call)
		if err != nil {
			cause = cmp.Or(cause, fmt.Errorf("%s: %w", call.To, err))
			continue
		}
		if c.view.State == nil || view.Network.ID != c.view.Network.ID || view.IsAfter(c.view.State) {
			c.view.State = view.State
		}
		if view.IsFresh && view.Network == c.view.Network && !isFresh {
			isFresh = true
			c.entrance, c.entered = call.To, view.From
			c.failures[view.From] = 0
		}
		isCutOff = isCutOff || view.IsCutOff
		cause = errNoMajority
	}
	c.view.IsFresh = isFresh
	c.view.IsCutOff = isCutOff && !isFresh
	if isFresh {
		return nil
	}
	return cause
}

func (c *Client) viewIn(call Call) (View, error) {
	d, err := call.open()
	if err != nil {
		return View{}, err
	}
	view := DecodeView(d)
	if c.view.State != nil && c.view.Commits > 0 && view.Network.ID != c.view.Network.ID {
		return View{}, errStranger
	}
	return view, finishReply(d)
}

func (call Call) open() (*wire.Decoder, error) {
	if call.Err != nil {
		return nil, call.Err
	}
	return openReply(call.Reply)
}

// exchange is one round, whose cost it counts.
func (c *Client) exchange(calls []Call, timeout time.Duration) {
	c.Link.Exchange(calls, timeout)
	round := overlay.Cost{Hops: 2, Messages: 2 * int64(len(calls))}
	for _, call := range calls {
		round.Bytes += int64(len(call.Request) + len(call.Reply))
	}
	c.cost = c.cost.Then(round)
}

var errBadReply = errors.New("a server sent a malformed answer")

func finishReply(d *wire.Decoder) error {
	if err := d.Finish(); err != nil {
		return fmt.Errorf("%w: %w", errBadReply, err)
	}
	return nil
}

// wait is the pauses between tries, which grow, and end at the client's timeout.
type wait struct {
	*Client
	since, length time.Duration
}

const minPause, maxPause = 2 * time.Millisecond, 250 * time.Millisecond

func (c *Client) newWait() *wait { return &wait{Client: c, since: c.Link.Now(), length: minPause} }

// progressed starts the timeout again.
func (w *wait) progressed() { w.since = w.Link.Now() }

func (w *wait) pause(cause error) error {
	if w.Link.Now()-w.since > w.Timeout {
		return fmt.Errorf("%w (tried for %v)", cause, w.Timeout)
	}
	w.length = min(2*w.length, maxPause)
	return w.Link.Sleep(w.length)
}

// isLong says that a server is not merely a moment behind, so the roster may have changed.
func (w *wait) isLong() bool { return w.length > 10*minPause }
