package gossip

// This file is steps 3 and 4 of an ElectedTree's round: reports go up the tree, and its root decides.

// holdOwn adds the node's own report to those held, once it has one.
func (n *ElectedTree) holdOwn() {
	if n.report == nil || n.isOwnHeld {
		return
	}
	n.isOwnHeld = true
	if n.isDue || n.Port.Now() > n.end-n.lead(n.depth) {
		n.late++
	}
	n.hold(n.report, tally{nodes: 1, deepest: n.depth})
}

func (n *ElectedTree) onPartialAggregate(from Addr, p *partialAggregate) {
	if p.election != n.election || n.isDeciding {
		n.add(tally{late: p.late + p.nodes, deepest: p.deepest})
		n.Port.Send(from, n.status())
		return
	}
	if !n.state.Final() && p.report.Fits(n.state) {
		n.hold(p.report, p.tally)
	}
}

func (n *ElectedTree) hold(report Report, count tally) {
	n.held = append(n.held, report)
	n.add(count)
	n.passUp()
}

// passUp hands on the reports held, if their time has come.
func (n *ElectedTree) passUp() {
	if !n.isDue || len(n.held) == 0 || n.isDeciding {
		return
	}
	state, reports, count := n.state, n.held, n.tally
	n.held, n.tally = nil, tally{}
	merged := reports[0]
	send := func() { n.link.send(n.parent, &partialAggregate{n.election, count, merged}) }
	switch {
	case n.depth == 0:
		n.decide(reports, count)
	case len(reports) == 1:
		send()
	default:
		n.Port.Compute(func() { merged = n.Task.Merge(state, reports) }, n.inThisEpoch(send))
	}
}

// maxAttempts is how many rounds a minority spends hoping for the others before it finishes alone.
const maxAttempts = 30

func (n *ElectedTree) decide(reports []Report, count tally) {
	n.isDeciding = true
	connected := n.Port.Connected()
	var shrink float32 = 0.97
	if connected > 1 {
		// Knowing who is late beats guessing from signs, and a round that is too short then loses no data.
		count.late = max(0, connected-count.nodes)
		shrink = 0.85
	}
	next := n.after(count, n.size, shrink)
	retry := func() {
		next.expected = n.stillExpected(count, n.attempt, n.size)
		n.stand(n.version, n.attempt+1, next)
	}
	if count.nodes < max(connected, n.quorum(count, n.attempt, n.size)) {
		retry()
		return
	}
	state := n.state
	n.Port.Compute(func() { state = n.Task.Decide(state, reports) }, n.inThisEpoch(func() {
		isMajority := 2*count.nodes > n.size
		if state.Final() && !isMajority && n.attempt < maxAttempts {
			retry()
			return
		}
		n.base = n.version
		n.adopt(state)
		n.decided = version{state.Final() && isMajority, n.weight + uint64(count.nodes), n.randomPriority()}
		n.contributors = count.nodes
		n.stand(n.decided, 0, next)
	}))
}
