package gossip

import (
	"math"
	"math/rand/v2"

	"gossipdex/pkg/wire"
)

// Lottery is a node that carries out a Task in rounds, with two large messages a round where
// sum-weight gossip needs O(log N). All nodes run the same rules, and none waits for another.
//
//  1. On taking up a state, a node measures it and draws a random ticket.
//  2. Nodes gossip the best ticket that they know, in messages of a few dozen bytes. Each points at
//     the neighbour that it heard it from, which makes a fresh random tree for the round.
//  3. At a time set by its depth, each node merges whatever reports it holds and passes them on.
//     Reports that come later follow by themselves.
//  4. When the round's time is up, the ticket's holder decides the next state from what reached it.
//     The same gossip spreads the news, and each node fetches the state once.
//
// If too few reports came, or no news does, the round is drawn again. Rival states, from a partition
// or a split lottery, are ranked alike by all nodes, so all that can reach each other end with one.
type Lottery struct {
	measurer
	courier courier
	// size is the rough number of nodes.
	size int
	rng  *rand.Rand

	draw
	schedule
	// base is the version that state's step applies to.
	base version
	// decided is the last version that this node decided, from the reports of so many witnesses.
	decided   version
	witnesses int
	// end is when the round ends, on this node's watch.
	end    float64
	parent Addr
	depth  int
	// epoch changes with draw, which voids the alarms and jobs set before.
	epoch int

	// held is the reports not yet passed on. The tally's late and deepest outlive a round, so that they
	// reach a collector even from nodes that always miss theirs.
	held []Report
	tally
	isOwnHeld, isDue, isHoldingOn, isDeciding bool

	// gossips counts down the ticks on which the node still has news to tell.
	gossips int
	// isOverdue says that the round is over, and that the node asks for news on every tick.
	isOverdue bool
	isStarted bool
	// askAgain is when an unanswered request may be repeated.
	askAgain      float64
	nextNeighbour int
}

// NewLottery makes a node. Its random stream must differ from every other node's.
func NewLottery(m Member, size int, rng *rand.Rand) *Lottery {
	n := &Lottery{measurer: measurer{Member: m, state: m.Task.Start()}, courier: newCourier(m.Port), size: size, rng: rng}
	n.ready, n.courier.slack = n.holdOwn, m.Slack
	return n
}

// Idle implements Node.
func (n *Lottery) Idle() bool { return n.isStarted && n.gossips == 0 && !n.isOverdue }

// Tick implements Node.
func (n *Lottery) Tick() {
	if !n.isStarted {
		n.isStarted = true
		n.measure()
		n.openRound(n.version, 0, firstSchedule(n.size))
	}
	n.gossips = max(0, n.gossips-1)
	n.tell()
}

// tell sends the status to a neighbour: to each in turn where they are few, so that none is missed.
func (n *Lottery) tell() {
	const few = 16
	degree := n.Port.Degree()
	if degree == 0 {
		return
	}
	if n.nextNeighbour++; degree > few {
		n.nextNeighbour = n.rng.IntN(degree)
	}
	n.Port.Send(n.Port.Neighbour(n.nextNeighbour%degree), n.status())
}

func (n *Lottery) status() *status {
	return &status{draw: n.draw, schedule: n.schedule, remaining: float32(n.end - n.Port.Now()), depth: n.depth}
}

// Receive implements Node.
func (n *Lottery) Receive(from Addr, message wire.Message) {
	switch m := n.courier.open(from, message).(type) {
	case *status:
		n.hear(from, m)
	case *request:
		n.deliver(from, m.held)
	case *delivery:
		n.accept(from, m)
	case *haul:
		n.collect(from, m)
	}
}

func (n *Lottery) hear(from Addr, theirs *status) {
	switch order := theirs.compare(n.draw); {
	case order == 0:
	case order < 0:
		if n.Port.Now() > n.end-n.lead(n.levels) {
			n.late++ // the lottery should have been settled by now
		}
		n.Port.Send(from, n.status())
	case theirs.version == n.version:
		n.join(from, theirs)
	case n.Port.Now() >= n.askAgain:
		n.askAgain, n.isOverdue = n.Port.Now()+n.courier.patience(), true
		n.Port.Send(from, &request{n.version})
	}
}

func (n *Lottery) deliver(to Addr, held version) {
	if held.compare(n.version) >= 0 {
		return
	}
	d := &delivery{status: *n.status(), base: n.base, state: n.state}
	if held == n.base && n.state.Step() != nil {
		d.step, d.state = n.state.Step(), nil
	}
	n.Port.Send(to, d)
}

func (n *Lottery) accept(from Addr, d *delivery) {
	if d.version.compare(n.version) <= 0 || d.step != nil && (d.base != n.version || !d.step.Follows(n.state)) {
		return
	}
	state := d.state
	if d.step != nil {
		state = d.step.Apply(n.state)
	}
	n.base = d.base
	n.askAgain -= n.Slack // the answer has come
	n.adopt(state)
	n.join(from, &d.status)
}

// join follows a better draw of the version held, unless the node's own ticket for a new round beats it.
func (n *Lottery) join(from Addr, theirs *status) {
	isNewRound := theirs.version != n.version || theirs.attempt != n.attempt
	if n.isDue && !isNewRound {
		n.late++
	}
	n.draw, n.schedule, n.end = theirs.draw, theirs.schedule, n.Port.Now()+float64(theirs.remaining)
	n.parent, n.depth = from, theirs.depth+1
	if isNewRound && !n.state.Final() {
		if ticket := n.newTicket(); ticket > n.ticket {
			n.ticket, n.depth = ticket, 0
		}
	}
	n.restart()
}

// openRound starts a round of the node's own, as the holder of the only ticket that it knows.
func (n *Lottery) openRound(v version, attempt int, s schedule) {
	n.draw, n.schedule = draw{v, attempt, n.newTicket()}, s
	n.end, n.depth = n.Port.Now()+float64(s.length), 0
	n.restart()
}

// newTicket fills seven bytes on the wire. Two equal best tickets would cost a round, no more.
func (n *Lottery) newTicket() uint64 { return n.rng.Uint64() >> 15 }

// restart sets the node up for a new draw.
func (n *Lottery) restart() {
	n.epoch++
	n.courier.forget()
	n.held, n.nodes = nil, 0
	n.isOwnHeld, n.isDue, n.isDeciding, n.isOverdue = false, false, false, false
	n.gossips = 4 + int(math.Log(float64(n.size)))
	if n.state.Final() {
		n.gossips *= 3 // there is no later round to mend what this gossip misses
		if !n.sealed {
			n.callOut(float64(n.length), maxCalls)
		}
		return
	}
	n.holdOwn()
	n.at(n.end-n.lead(n.depth), func() {
		n.isDue = true
		n.holdOn()
		n.pass()
		n.at(n.end, n.awaitNews)
	})
}

// at sets an alarm that lapses with the draw.
func (n *Lottery) at(time float64, then func()) {
	epoch := n.epoch
	n.Port.After(time-n.Port.Now(), func() {
		if n.epoch == epoch {
			then()
		}
	})
}

// compute runs a job whose outcome lapses with the draw.
func (n *Lottery) compute(job, then func()) {
	epoch := n.epoch
	n.Port.Compute(job, func() {
		if n.epoch == epoch {
			then()
		}
	})
}

func (n *Lottery) awaitNews() {
	n.isOverdue = true
	if n.depth > 0 {
		n.at(n.Port.Now()+float64(n.length), func() { n.openRound(n.version, n.attempt+1, n.stretched(n.size)) })
	}
}

// maxCalls is how often a minority that has finished looks for the rest of the network.
const maxCalls = 40

func (n *Lottery) callOut(wait float64, calls int) {
	if calls > 0 {
		n.at(n.Port.Now()+wait, func() {
			n.tell()
			n.callOut(wait*backOff, calls-1)
		})
	}
}

// IsSealed reports whether the state is final, and most of the network had a part in it.
func (n *Lottery) IsSealed() bool { return n.sealed }

// SharesDecision reports whether two nodes hold the outcome of one decision. Nodes that never met may
// hold equal states, but not that.
func (n *Lottery) SharesDecision(other *Lottery) bool { return n.version == other.version }

// Witnesses is how many nodes' reports led to the state that holder has, if n decided it, and else 0.
func (n *Lottery) Witnesses(holder *Lottery) int {
	if n.decided != holder.version {
		return 0
	}
	return n.witnesses
}
