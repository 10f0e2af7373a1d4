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
	driver *driver
	born   time.Time
	// alarms is in order of time.
	alarms []alarm
	sent   struct{ Messages, Bytes int }
}

type alarm struct {
	at   time.Time
	then func()
}

func (p *port) Now() float64 { return float64(time.Since(p.born)) / float64(p.driver.Tick) }

func (p *port) Degree() int { return len(p.driver.links) }

func (p *port) Neighbour(i int) gossip.Addr { return p.driver.links[i].addr }

func (p *port) Send(to gossip.Addr, m wire.Message) {
	if l := p.driver.linkTo(to); l != nil {
		if frame := wire.Marshal(gossipFrame{m}); l.offer(frame) {
			p.sent.Messages, p.sent.Bytes = p.sent.Messages+1, p.sent.Bytes+len(frame)
		}
	}
}

func (p *port) After(delay float64, then func()) {
	const longest = 1000 * time.Hour // far short of an overflow
	at := time.Now().Add(time.Duration(min(max(0, delay)*float64(p.driver.Tick), float64(longest))))
	p.alarms = slices.Insert(p.alarms, sort.Search(len(p.alarms), func(i int) bool { return p.alarms[i].at.After(at) }), alarm{at, then})
}

// ring sets off the first alarm.
func (p *port) ring() {
	first := p.alarms[0]
	p.alarms = slices.Delete(p.alarms, 0, 1)
	first.then()
}

func (p *port) Compute(job, then func()) {
	go func() {
		job()
		p.driver.post(then)
	}()
}
