package chord

import (
	"sync"

	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Handler gives a node an envelope that reached it, and returns what the node sends in turn,
// which must not change afterwards.
type Handler func(node int, delivered overlay.Envelope) ([]overlay.Envelope, error)

// Deliver carries the envelopes that a node sends, and all that they cause, until none is left.
// Every hop takes one unit of time, and envelopes that arrive together keep their order of sending.
func (r *Ring) Deliver(from int, envelopes []overlay.Envelope, handle Handler) (overlay.Cost, error) {
	t := trafficPool.Get().(*traffic)
	t.ring, t.cost = r, overlay.Cost{}
	t.send(from, 0, envelopes)
	for now := 0; now <= int(t.cost.Hops) && now < len(t.arrivals); now++ {
		for i := 0; i < len(t.arrivals[now]); i++ { // what a node sends to itself joins the queue
			next := t.arrivals[now][i]
			out, err := handle(next.node, *next.envelope)
			if err != nil {
				return overlay.Cost{}, err
			}
			t.send(next.node, now, out)
		}
		clear(t.arrivals[now])
		t.arrivals[now] = t.arrivals[now][:0]
	}
	defer trafficPool.Put(t)
	return t.cost, nil
}

// traffic is the messages of one operation.
type traffic struct {
	ring     *Ring
	arrivals [][]arrival // by time
	cost     overlay.Cost
}

var trafficPool = sync.Pool{New: func() any { return new(traffic) }}

type arrival struct {
	node     int
	envelope *overlay.Envelope
}

func (t *traffic) send(from, now int, envelopes []overlay.Envelope) {
	for i := range envelopes {
		cost := t.ring.Send(from, &envelopes[i], func(node, hops int) {
			for len(t.arrivals) <= now+hops {
				t.arrivals = append(t.arrivals, nil)
			}
			t.arrivals[now+hops] = append(t.arrivals[now+hops], arrival{node, &envelopes[i]})
		})
		cost.Hops += int64(now)
		t.cost = t.cost.Beside(cost)
	}
}

// Send carries one envelope, and calls arrive for each node that it reaches.
func (r *Ring) Send(from int, envelope *overlay.Envelope, arrive func(node, hops int)) (cost overlay.Cost) {
	size := wire.Size(envelope)
	carry := func(node, hops int, arrives bool) {
		cost = cost.Beside(overlay.Cost{Hops: int64(hops), Messages: int64(hops), Bytes: int64(hops * size)})
		if arrives {
			arrive(node, hops)
		}
	}
	if envelope.Route != overlay.Copy {
		carry(r.path(from, envelope))
		return cost
	}
	node := r.Owner(envelope.To)
	for range r.Owners(envelope.Class) {
		if node != from {
			carry(node, 1, !r.down[node])
		}
		node = r.after(node)
	}
	return cost
}
