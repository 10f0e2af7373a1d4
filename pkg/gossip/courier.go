package gossip

import "gossipdex/pkg/wire"

// courier sends a message again until it is acknowledged, and hands each over once.
type courier struct {
	port Port
	// roundTrip follows the longer of the recent round trips.
	roundTrip float64
	slack     float64
	serial    uint64
	waiting   map[uint64]bool
	// seen and seenBefore hold the parcels of the latest two periods between calls of forget.
	seen, seenBefore map[parcelName]bool
}

const (
	maxTries = 20
	backOff  = 1.4
	// minRoundTrip keeps a quick network from being flooded with second tries.
	minRoundTrip = 0.04
)

type parcelName struct {
	from   Addr
	serial uint64
}

// parcel is a message that asks for a receipt.
type parcel struct {
	receipt
	content wire.Message
}

// receipt repeats a parcel's number, and the time on its sender's watch.
type receipt struct {
	serial uint64
	sent   float64
}

func (r *receipt) Encode(e *wire.Encoder) {
	e.Uint(tagReceipt)
	e.Uint(r.serial)
	e.Float64s(r.sent)
}

func (p *parcel) Encode(e *wire.Encoder) {
	e.Uint(tagParcel)
	e.Uint(p.serial)
	e.Float64s(p.sent)
	p.content.Encode(e)
}

func newCourier(port Port) courier {
	return courier{port: port, roundTrip: 0.1, waiting: map[uint64]bool{}, seen: map[parcelName]bool{}}
}

// patience is how long an answer may take before it counts as lost.
func (c *courier) patience() float64 { return 2*c.roundTrip + c.slack }

func (c *courier) send(to Addr, m wire.Message) {
	c.serial++
	c.waiting[c.serial] = true
	c.try(to, m, c.serial, maxTries, c.patience())
}

func (c *courier) try(to Addr, m wire.Message, serial uint64, tries int, wait float64) {
	if !c.waiting[serial] || tries == 0 {
		delete(c.waiting, serial)
		return
	}
	c.port.Send(to, &parcel{receipt{serial, c.port.Now()}, m})
	c.port.After(wait, func() { c.try(to, m, serial, tries-1, wait*backOff) })
}

// open returns the message inside a new parcel, nil for the courier's own traffic, and any other
// message as it is.
func (c *courier) open(from Addr, message wire.Message) wire.Message {
	switch m := message.(type) {
	case *receipt:
		delete(c.waiting, m.serial)
		trip := max(minRoundTrip, c.port.Now()-m.sent)
		c.roundTrip = max(trip, (3*c.roundTrip+trip)/4)
		return nil
	case *parcel:
		c.port.Send(from, &m.receipt)
		name := parcelName{from, m.serial}
		if c.seen[name] || c.seenBefore[name] {
			return nil
		}
		c.seen[name] = true
		return m.content
	default:
		return message
	}
}

// forget stops sending what is unacknowledged, and drops the oldest memories.
func (c *courier) forget() {
	clear(c.waiting)
	if len(c.seen) > 0 {
		c.seen, c.seenBefore = map[parcelName]bool{}, c.seen
	}
}
