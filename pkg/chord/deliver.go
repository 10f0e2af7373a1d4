package chord

import (
	"container/heap"

	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Handler gives a node an envelope that reached it, and returns what the node sends in turn.
type Handler func(node int, delivered overlay.Envelope) []overlay.Envelope

// Deliver carries the envelopes that a node sends, and all that they cause, until none is left.
// Every hop takes one unit of time, and envelopes that arrive together keep their order of sending.
func (r *Ring) Deliver(from int, envelopes []overlay.Envelope, handle Handler) overlay.Cost {
	t := traffic{ring: r, inFlight: make(arrivals, 0, len(envelopes))}
	t.send(from, envelopes)
	for len(t.inFlight) > 0 {
		next := heap.Pop(&t.inFlight).(*arrival)
		t.cost.Hops = next.time
		t.send(next.node, handle(next.node, next.envelope))
	}
	return t.cost
}

// traffic is the messages of one operation. Its cost.Hops is also the present time.
type traffic struct {
	ring     *Ring
	inFlight arrivals
	sent     int
	cost     overlay.Cost
}

func (t *traffic) send(from int, envelopes []overlay.Envelope) {
	for _, envelope := range envelopes {
		node, hops := t.path(from, envelope)
		t.cost.Messages += hops
		t.cost.Bytes += hops * int64(wire.Size(envelope))
		heap.Push(&t.inFlight, &arrival{time: t.cost.Hops + hops, order: t.sent, node: node, envelope: envelope})
		t.sent++
	}
}

func (t *traffic) path(from int, envelope overlay.Envelope) (node int, hops int64) {
	if !envelope.Reply {
		return t.ring.route(from, envelope.To)
	}
	if node = t.ring.Owner(envelope.To); node == from {
		return node, 0
	}
	return node, 1
}

type arrival struct {
	time     int64
	order    int
	node     int
	envelope overlay.Envelope
}

// arrivals is a heap, earliest first.
type arrivals []*arrival

func (a arrivals) Len() int      { return len(a) }
func (a arrivals) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a *arrivals) Push(x any)   { *a = append(*a, x.(*arrival)) }

func (a arrivals) Less(i, j int) bool {
	if a[i].time != a[j].time {
		return a[i].time < a[j].time
	}
	return a[i].order < a[j].order
}

func (a *arrivals) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
