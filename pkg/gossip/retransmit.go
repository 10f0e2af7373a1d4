package gossip

import "gossipdex/pkg/wire"

// retransmitter sends a message again until it is acknowledged, and hands each over once.
type retransmitter struct {
	port Port
	// roundTrip follows the longer of the recent round trips.
	roundTrip float64
	slack     float64
	sequence  uint64
	waiting   map[uint64]bool
	// seen and seenBefore hold the packets of the latest two periods between calls of forget.
	seen, seenBefore map[packetID]bool
}

const (
	maxTries = 20
	backOff  = 1.4
	// minRoundTrip keeps a quick network from being flooded with second tries.
	minRoundTrip = 0.04
)

type packetID struct {
	from     Addr
	sequence uint64
}

// packet is a message that asks for an ack.
type packet struct {
	ack
	content wire.Message
}

// ack repeats a packet's number, and the time on its sender's clock.
type ack struct {
	sequence uint64
	sent     float64
}

func (a *ack) Encode(e *wire.Encoder) {
	e.Uint(tagAck)
	e.Uint(a.sequence)
	e.Float64s(a.sent)
}

func (p *packet) Encode(e *wire.Encoder) {
	e.Uint(tagPacket)
	e.Uint(p.sequence)
	e.Float64s(p.sent)
	p.content.Encode(e)
}

func newRetransmitter(c Config) retransmitter {
	return retransmitter{port: c.Port, slack: c.Slack, roundTrip: 0.1, waiting: map[uint64]bool{}, seen: map[packetID]bool{}}
}

// timeout is how long an answer may take before it counts as lost.
func (r *retransmitter) timeout() float64 { return 2*r.roundTrip + r.slack }

func (r *retransmitter) send(to Addr, m wire.Message) {
	r.sequence++
	r.waiting[r.sequence] = true
	r.try(to, m, r.sequence, maxTries, r.timeout())
}

func (r *retransmitter) try(to Addr, m wire.Message, sequence uint64, tries int, wait float64) {
	if !r.waiting[sequence] || tries == 0 {
		delete(r.waiting, sequence)
		return
	}
	r.port.Send(to, &packet{ack{sequence, r.port.Now()}, m})
	r.port.After(wait, func() { r.try(to, m, sequence, tries-1, wait*backOff) })
}

// receive returns the message inside a new packet, nil for the retransmitter's own traffic, and any other
// message as it is.
func (r *retransmitter) receive(from Addr, message wire.Message) wire.Message {
	switch m := message.(type) {
	case *ack:
		delete(r.waiting, m.sequence)
		trip := max(minRoundTrip, r.port.Now()-m.sent)
		r.roundTrip = max(trip, (3*r.roundTrip+trip)/4)
		return nil
	case *packet:
		r.port.Send(from, &m.ack)
		id := packetID{from, m.sequence}
		if r.seen[id] || r.seenBefore[id] {
			return nil
		}
		r.seen[id] = true
		return m.content
	default:
		return message
	}
}

// forget stops sending what is unacknowledged, and drops the oldest memories.
func (r *retransmitter) forget() {
	clear(r.waiting)
	if len(r.seen) > 0 {
		r.seen, r.seenBefore = map[packetID]bool{}, r.seen
	}
}
