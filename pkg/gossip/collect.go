package gossip

// This file is steps 3 and 4 of a Lottery's round: reports go up the tree, and its root decides.

// holdOwn adds the node's own report to those held, once it has one.
func (n *Lottery) holdOwn() {
	if n.report == nil || n.isOwnHeld {
		return
	}
	if n.isOwnHeld = true; n.isDue || n.Port.Now() > n.end-n.lead(n.depth) {
		n.late++
	}
	n.held = append(n.held, n.report)
	n.add(tally{nodes: 1, deepest: n.depth})
	n.pass()
}

func (n *Lottery) collect(from Addr, h *haul) {
	if h.draw != n.draw || n.isDeciding {
		n.add(tally{late: h.late + h.nodes, deepest: h.deepest})
		n.Port.Send(from, n.status())
		return
	}
	if n.state.Final() || !h.report.Fits(n.state) {
		return
	}
	n.held = append(n.held, h.report)
	n.add(h.tally)
	n.pass()
}

// pass hands on the reports held, if their time has come.
func (n *Lottery) pass() {
	if !n.isDue || len(n.held) == 0 || n.isDeciding || n.isHoldingOn && n.lacks(n.nodes) {
		return
	}
	state, reports, count := n.state, n.held, n.tally
	n.held, n.tally = nil, tally{}
	switch {
	case n.depth == 0:
		n.isDeciding = true
		n.decide(reports, count)
	case len(reports) == 1:
		n.courier.send(n.parent, &haul{n.draw, count, reports[0]})
	default:
		var merged Report
		n.compute(func() { merged = n.Task.Merge(state, reports) }, func() {
			n.courier.send(n.parent, &haul{n.draw, count, merged})
		})
	}
}

// lacks reports whether more nodes than these are known to be running.
func (n *Lottery) lacks(nodes int) bool { return n.Present != nil && nodes < n.Present() }

// holdOn has a collector wait past the round's end for nodes that are known to be running, but not
// so long that they would draw the round again.
func (n *Lottery) holdOn() {
	if n.isHoldingOn = n.depth == 0 && n.Present != nil; n.isHoldingOn {
		n.at(n.end+float64(n.length)/2, func() {
			n.isHoldingOn = false
			n.pass()
		})
	}
}

// maxAttempts is how many rounds a minority spends hoping for the others before it finishes alone.
const maxAttempts = 30

func (n *Lottery) decide(reports []Report, count tally) {
	next, isEarly := n.after(count, n.size), n.lacks(count.nodes)
	if n.Present != nil {
		next.length = n.lengthAfterHoldingOn(isEarly, count.late > 0 || n.Port.Now() > n.end+n.lead(1), n.size)
	}
	drawAgain := func() {
		next.expected = n.stillExpected(count, n.attempt, n.size)
		n.openRound(n.version, n.attempt+1, next)
	}
	if isEarly || !n.suffices(count, n.attempt, n.size) {
		drawAgain()
		return
	}
	state, decided := n.state, State(nil)
	n.compute(func() { decided = n.Task.Decide(state, reports) }, func() {
		isMajority := 2*count.nodes > n.size
		if decided.Final() && !isMajority && n.attempt < maxAttempts {
			drawAgain()
			return
		}
		n.base = n.version
		n.adopt(decided)
		n.decided, n.witnesses = version{decided.Final() && isMajority, n.weight + uint64(count.nodes), n.newTicket()}, count.nodes
		n.openRound(n.decided, 0, next)
	})
}
