package learn

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/p2p"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/wire"
)

// company is what a peer knows of the others.
type company struct {
	// links are to the peers that agree on the terms.
	links []*link
	addrs map[p2p.ID]gossip.Addr
	// greeted holds when a peer without a link may next be greeted.
	greeted map[p2p.ID]time.Time
	// most is the greatest number of peers that were present at once.
	most int
	// changed is when a peer last came or finished.
	changed time.Time

	// strangers disagree on the terms. Opponents counts those still training, of which the last came at disputed.
	strangers map[p2p.ID]bool
	opponents int
	disputed  time.Time
	dispute   string

	// final is the digest of this peer's final state, or 0, and finals those that others announced.
	final      uint64
	finals     map[p2p.ID]uint64
	isFinished *atomic.Bool
}

func newCompany() company {
	return company{
		addrs: map[p2p.ID]gossip.Addr{}, greeted: map[p2p.ID]time.Time{}, strangers: map[p2p.ID]bool{}, finals: map[p2p.ID]uint64{},
		changed: time.Now(), isFinished: new(atomic.Bool),
	}
}

// present counts this peer and those linked to it.
func (c *company) present() int { return 1 + len(c.links) }

// active counts this peer and those that take part in the gossip. One that is only linked holds up no round.
func (c *company) active() int {
	count := 1
	for _, l := range c.links {
		if l.hasSpoken {
			count++
		}
	}
	return count
}

func (c *company) linkTo(addr gossip.Addr) *link {
	if i := slices.IndexFunc(c.links, func(l *link) bool { return l.addr == addr }); i >= 0 {
		return c.links[i]
	}
	return nil
}

func (c *company) add(l *link) {
	id := l.stream.Peer()
	if c.addrs[id] == 0 {
		c.addrs[id], c.changed = gossip.Addr(1+len(c.addrs)), time.Now()
	}
	l.addr = c.addrs[id]
	if stale := c.linkTo(l.addr); stale != nil {
		c.drop(stale)
	}
	c.links = append(c.links, l)
	c.most = max(c.most, c.present())
	go l.write()
	if c.final != 0 {
		l.announce(c.final)
	}
}

func (c *company) drop(l *link) {
	if i := slices.Index(c.links, l); i >= 0 {
		c.links = slices.Delete(c.links, i, i+1)
		l.stream.Abort()
		close(l.queue)
	}
}

// announce tells all peers which final state this one holds.
func (c *company) announce(state gossip.State) {
	if c.final = 0; state.Final() {
		c.final = xxh3.Hash(wire.Marshal(state)) | 1
	}
	if wasFinished := c.isFinished.Swap(state.Final()); wasFinished || state.Final() {
		for _, l := range c.links {
			l.announce(c.final)
		}
	}
}

// holders counts the other peers, present or gone, that hold this one's final state.
func (c *company) holders() (count int) {
	for _, final := range c.finals {
		if final == c.final {
			count++
		}
	}
	return count
}

// hasPupil reports whether this peer has finished, and another that is present lacks its final state.
func (c *company) hasPupil() bool {
	return c.final != 0 && slices.ContainsFunc(c.links, func(l *link) bool { return c.finals[l.stream.Peer()] != c.final })
}

// leave gives the last frames time to arrive: each peer ends its link once it has read them all.
func (d *driver) leave() {
	const farewell = 3 * time.Second
	open := slices.Clone(d.links)
	for _, l := range open {
		close(l.queue)
	}
	d.links = nil
	for deadline := time.After(farewell); len(open) > 0; {
		select {
		case <-open[0].ended:
			open = open[1:]
		case <-d.events: // too late to matter, but readers must get to the end of their streams
		case <-deadline:
			return
		}
	}
}
