package learn

import (
	"slices"
	"sort"
	"time"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/wire"
)

// port is the gossip.Port of a real peer.
type port struct {
	driver  *driver
	started time.Time
	// timers is in order of time.
	timers []timer
	sent   struct{ Messages, Bytes int }
}

type timer struct {
	at   time.Time
	then func()
}

func (p *port) Now() float64 { return float64(time.Since(p.started)) / float64(p.driver.Tick) }

func (p *port) Degree() int { return len(p.driver.links) }

func (p *port) Neighbour(i int) gossip.Addr { return p.driver.links[i].addr }

// Connected leaves out a peer that is linked but has not spoken, so that it holds up no round.
func (p *port) Connected() int {
	count := 1
	for _, l := range p.driver.links {
		if l.hasSpoken {
			count++
		}
	}
	return count
}

func (p *port) Send(to gossip.Addr, m wire.Message) {
	if l := p.driver.linkTo(to); l != nil {
		if frame := wire.Marshal(gossipFrame{m}); l.offer(frame) {
			p.sent.Messages++
			p.sent.Bytes += len(frame)
		}
	}
}

func (p *port) After(delay float64, then func()) {
	const longest = 1000 * time.Hour // far short of an overflow
	at := time.Now().Add(time.Duration(min(max(0, delay)*float64(p.driver.Tick), float64(longest))))
	place := sort.Search(len(p.timers), func(i int) bool { return p.timers[i].at.After(at) })
	p.timers = slices.Insert(p.timers, place, timer{at, then})
}

// fire sets off the first timer.
func (p *port) fire() {
	first := p.timers[0]
	p.timers = slices.Delete(p.timers, 0, 1)
	first.then()
}

func (p *port) Compute(job, then func()) {
	go func() {
		job()
		p.driver.post(then)
	}()
}
