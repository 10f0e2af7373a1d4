package index

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"gossipdex/internal/batch"
	"gossipdex/internal/p2p"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// DefaultTimeout outlasts the notice of a server that fell silent.
const DefaultTimeout = 30 * time.Second

// Client publishes and searches. It stores nothing, and listens nowhere. Goroutines may share it.
type Client struct {
	Log    *slog.Logger
	host   *p2p.Host
	scheme freecore.Fast
	// timeout is how long to wait for the network, and for a key that no owner answers for.
	timeout time.Duration

	mutex     sync.Mutex
	live      view
	refreshed time.Time
}

// Dial connects to the servers of a network.
func Dial(ctx context.Context, c p2p.Config, timeout time.Duration) (*Client, error) {
	host, err := p2p.New(c)
	if err != nil {
		return nil, err
	}
	err = host.Start()
	if err == nil {
		err = host.Enter(ctx, serviceOf(c.Key.Shape), timeout)
	}
	if err != nil {
		return nil, errors.Join(err, host.Close())
	}
	return &Client{Log: c.Log, host: host, scheme: freecore.Fast{Shape: c.Key.Shape}, timeout: timeout}, nil
}

// Close leaves the network.
func (c *Client) Close() error { return c.host.Close() }

// Servers counts those in reach.
func (c *Client) Servers() int { return len(c.refresh().members) }

func (c *Client) refresh() view {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if time.Since(c.refreshed) > retryPause/2 {
		c.live = viewOf(c.host.Peers(serviceOf(c.scheme.Shape)))
		c.refreshed = time.Now()
	}
	return c.live
}

// item is one thing to ask of a key's owner.
type item struct {
	key   overlay.Key
	class overlay.Class
	body  []byte
	// tries counts the owners that failed it or were not ready.
	tries int
	outcome
}

func (it *item) Encode(e *wire.Encoder) { e.Raw(it.body) }

func itemsOf(envelopes []overlay.Envelope) []*item {
	return batch.Map(envelopes, func(e overlay.Envelope) *item { return &item{key: e.To, class: e.Class, body: wire.Marshal(&e)} })
}

// route gets an answer for each item, from the nearest of its owners that gives one.
func (c *Client) route(ctx context.Context, o op, items []*item) (cost overlay.Cost, err error) {
	var stalled time.Time
	for tries := 1; len(items) > 0; tries++ {
		spent, cause := c.send(ctx, o, items)
		cost = cost.Then(spent)
		asked := len(items)
		items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.coverage != notReady })
		if len(items) < asked || tries == 1 {
			stalled = time.Now()
		}
		if len(items) > 0 && tries >= Replicas {
			if time.Since(stalled) > c.timeout {
				return cost, fmt.Errorf("no server answered for part of the index in %v: %w", c.timeout, cause)
			}
			if err := p2p.Sleep(ctx, retryPause); err != nil {
				return cost, err
			}
		}
	}
	return cost, nil
}

var errCatchingUp = errors.New("its owners are catching up, or out of reach")

// send tries each item once, at all servers at the same time. It says why some may be left.
func (c *Client) send(ctx context.Context, o op, items []*item) (cost overlay.Cost, cause error) {
	live := c.refresh()
	shares := map[overlay.Key][]*item{}
	for _, it := range items {
		var buffer ownerBuffer
		if owners := live.owners(buffer[:0], it.key, it.class); len(owners) > 0 {
			owner := owners[it.tries%len(owners)]
			shares[owner] = append(shares[owner], it)
		}
	}
	var mutex sync.Mutex
	var group sync.WaitGroup
	cause = errCatchingUp
	for owner, share := range shares {
		group.Go(func() {
			spent, err := c.ask(ctx, o, live.ids[owner], share)
			mutex.Lock()
			defer mutex.Unlock()
			cost = cost.Beside(spent)
			if err != nil {
				cause = err
			}
		})
	}
	group.Wait()
	return cost, cause
}

// ask has one server answer some items, in as few requests as their size allows.
func (c *Client) ask(ctx context.Context, o op, server p2p.ID, items []*item) (cost overlay.Cost, err error) {
	for _, it := range items {
		it.tries++
	}
	for _, run := range batch.ByWeight(items, frameBytes, func(it *item) int { return len(it.body) }) {
		for len(run) > 0 {
			frame := request(o, func(e *wire.Encoder) { wire.EncodeList(e, run) })
			var outcomes []outcome
			received, err := call(ctx, c.host, server, frame, func(d *wire.Decoder) (bool, error) {
				outcomes = wire.DecodeList(d, len(run), 2, decodeOutcome)
				d.Require(len(outcomes) > 0, "the reply is empty")
				return false, nil
			})
			cost = cost.Then(overlay.Cost{Hops: 2, Messages: 2, Bytes: int64(len(frame) + received)})
			if err != nil {
				return cost, err
			}
			for i, answered := range outcomes {
				run[i].outcome = answered
			}
			run = run[len(outcomes):]
		}
	}
	return cost, nil
}

// finishAnswer words the error of decoding a server's answer.
func finishAnswer(d *wire.Decoder) error {
	if err := d.Finish(); err != nil {
		return fmt.Errorf("a server sent a malformed answer: %w", err)
	}
	return nil
}
