package gossip

import (
	"math/rand/v2"

	"gossipdex/pkg/wire"
)

// Addr names a node. A driver may number the same node differently for different neighbours.
type Addr int

// Node is one participant of a protocol.
type Node interface {
	// Tick is a beat of the node's own clock. The first starts the node.
	Tick()
	// Receive hands over a message, which the node must not change, nor keep if it is a Recycler.
	Receive(from Addr, m wire.Message)
	// Idle reports that the node needs no ticks until its next other event.
	Idle() bool
}

// Port is all that a node can do to the world.
type Port interface {
	// Now is the time on the node's own clock. Only differences mean anything.
	Now() float64
	// Degree is the number of neighbours, and Neighbour gives each.
	Degree() int
	Neighbour(i int) Addr
	// Connected counts the nodes that the network knows to be running, this one included. It is 1 where
	// nothing tells a slow node from a dead one.
	Connected() int
	// Send may lose, delay, reorder or duplicate the message.
	Send(to Addr, m wire.Message)
	// After makes then an event, once the delay has passed.
	After(delay float64, then func())
	// Compute runs job beside the node's other events, and then makes then an event. The node must
	// leave what the job uses alone until that time.
	Compute(job, then func())
}

// Recycler is a message whose memory can serve again once its driver is done with it.
type Recycler interface{ Recycle() }

// RandomNeighbour picks a neighbour, if there is any.
func RandomNeighbour(port Port, rng *rand.Rand) (neighbour Addr, found bool) {
	if port.Degree() == 0 {
		return 0, false
	}
	return port.Neighbour(rng.IntN(port.Degree())), true
}
