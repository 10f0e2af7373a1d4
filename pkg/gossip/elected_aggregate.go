package gossip

import "slices"

// This file is steps 3 and 4 of an ElectedTree's round: reports go up the tree, and its root decides.

// onMeasured takes up the node's report on its state.
func (n *ElectedTree) onMeasured() {
	if n.isSlow() {
		n.merge(n.state, []Report{n.report}, func(Report) {}) // only a merge can show that it is not
	}
	n.holdOwn()
}

// holdOwn adds the node's own report to those held, once it has one.
func (n *ElectedTree) holdOwn() {
	if n.report == nil || n.isOwnHeld {
		return
	}
	if n.isDue || n.Port.Now() > n.end-n.lead(n.depth) {
		n.late++
	}
	n.isOwnHeld = true
	n.held = append(n.held, contribution{roster{n.id}, n.report})
	n.passUp()
}

// holdRestated lets the node's last report stand in for one that is not ready, if it can.
func (n *ElectedTree) holdRestated() {
	task, canRestate := n.Task.(Restater)
	if !canRestate || n.isOwnHeld || n.lastReport == nil {
		return
	}
	if report := task.Restate(n.lastMeasured, n.lastReport, n.state); report != nil {
		n.isOwnHeld = true
		n.held = append(n.held, contribution{roster{n.id}, report})
	}
}

// onDue passes up what the node has. If it is still measuring, its last report stands in where the
// task allows that. Otherwise the root at least hears that the node is alive, and waits for it.
func (n *ElectedTree) onDue() {
	n.isDue = true
	n.add(tally{alive: 1, deepest: n.depth})
	n.holdRestated()
	n.passUp()
	n.at(n.end, n.awaitNews)
	if n.depth == 0 {
		n.at(n.end+grace*float64(n.length), func() {
			n.isOutOfTime = true
			n.passUp()
		})
	}
}

// grace is the share of a round for which a root waits on for nodes that it knows to be missing. A busy
// machine's clock lags its parent's, and to retry would cost far more.
const grace = 0.5

// missing counts the nodes that are known to run, but are not among those that have reported.
func (n *ElectedTree) missing(nodes roster, count tally) int {
	return max(0, max(n.Port.Connected(), count.alive)-len(nodes))
}

func (n *ElectedTree) onPartialAggregate(from Addr, p *partialAggregate) {
	if p.election != n.election || n.isDeciding {
		n.add(tally{late: p.late + len(p.roster), deepest: p.deepest})
		n.Port.Send(from, n.status())
		return
	}
	if n.state.Final() || p.report != nil && !p.report.Fits(n.state) {
		return
	}
	if p.report != nil {
		n.held = append(n.held, p.contribution)
	}
	n.add(p.tally)
	n.passUp()
}

// passUp hands on what the node holds, if its time has come.
func (n *ElectedTree) passUp() {
	if !n.isDue || n.isDeciding || len(n.held) == 0 && n.alive == 0 {
		return
	}
	held, count := n.held, n.tally
	nodes, reports := gather(held)
	if n.depth == 0 && !n.isOutOfTime && n.missing(nodes, count) > 0 {
		return
	}
	n.held, n.tally = nil, tally{}
	switch {
	case n.depth == 0:
		n.decide(nodes, reports, count)
	case len(held) == 0:
		n.sendUp(contribution{}, count)
	case len(held) == 1 || n.isSlow(): // its merge would make them all late
		for _, c := range held {
			n.sendUp(c, count)
			count = tally{}
		}
	default:
		epoch := n.epoch
		n.merge(n.state, reports, func(merged Report) {
			if n.epoch == epoch {
				n.sendUp(contribution{nodes, merged}, count)
			}
		})
	}
}

func gather(held []contribution) (nodes roster, reports []Report) {
	for _, c := range held {
		nodes = append(nodes, c.roster...)
		reports = append(reports, c.report)
	}
	return nodes, reports
}

func (n *ElectedTree) sendUp(c contribution, count tally) {
	n.link.send(n.parent, &partialAggregate{n.election, count, c})
}

// merge joins reports in a job, and notes how long that took.
func (n *ElectedTree) merge(state State, reports []Report, then func(Report)) {
	var merged Report
	start := n.Port.Now()
	n.Port.Compute(func() { merged = n.Task.Merge(state, reports) }, func() {
		n.mergeTicks = n.Port.Now() - start
		then(merged)
	})
}

// isSlow reports whether a merge takes the node longer than a round allows for each level of its tree.
func (n *ElectedTree) isSlow() bool { return n.mergeTicks > n.lead(1) }

// maxAttempts is how many rounds a minority spends hoping for the others before it finishes alone.
const maxAttempts = 30

// maxStale is the share of the data whose reports may be restated. With more, a round learns too little.
const maxStale = 0.25

func (n *ElectedTree) decide(nodes roster, reports []Report, count tally) {
	n.isDeciding = true
	missing := n.missing(nodes, count)
	task, canRestate := n.Task.(Restater)
	isStale := canRestate && task.StaleShare(reports) > maxStale

	var shrink float32 = 0.97
	if n.Port.Connected() > 1 {
		// Knowing who is late beats guessing from signs, and a round that is too short then loses no data.
		count.late = missing
		shrink = 0.85
	}
	// A node that can restate is missed only until it has a report to restate, which is no reason for longer rounds.
	if isStale || missing > 0 && !canRestate {
		count.late++
	}
	next := n.after(len(nodes), count, n.size, shrink)
	retry := func() {
		next.expected = n.stillExpected(len(nodes)+missing, count, n.attempt, n.size)
		n.stand(n.version, n.attempt+1, next)
	}
	// A node that starts again within a round may report twice. Ids that were drawn may also be equal for good.
	slices.Sort(nodes)
	hasTwin := n.attempt < maxAttempts && len(slices.Compact(slices.Clone(nodes))) < len(nodes)
	if missing > 0 || isStale || hasTwin || len(nodes) < n.quorum(count, n.attempt, n.size) {
		retry()
		return
	}
	state := n.state
	n.Port.Compute(func() { state = n.Task.Decide(state, reports) }, n.inThisEpoch(func() {
		isMajority := 2*len(nodes) > n.size
		if state.Final() && !isMajority && n.attempt < maxAttempts {
			retry()
			return
		}
		decided := version{n.commits, n.weight + uint64(len(nodes)), n.rng.Uint64() >> unusedBits}
		n.origin = origin{base: n.version, reopenings: n.reopenings}
		if state.Final() {
			n.counted = nodes
		}
		if state.Final() && isMajority {
			decided.commits++
		}
		n.adopt(state)
		n.stand(decided, 0, next)
	}))
}
