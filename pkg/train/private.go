package train

import (
	"fmt"
	"math"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/model"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/vec"
)

// PeerEpsilon is the usual Epsilon between real peers.
const PeerEpsilon = 8

// IsPrivate reports whether the nodes add noise to all that they send.
func (s Simulation) IsPrivate() bool { return s.Epsilon != 0 && !math.IsInf(s.Epsilon, 1) }

func (s Simulation) checkEpsilon() error {
	if s.IsPrivate() && !(s.Epsilon >= privacy.MinEpsilon && s.Epsilon <= privacy.MaxEpsilon) {
		return fmt.Errorf("epsilon must be from %g to %d, or inf", privacy.MinEpsilon, privacy.MaxEpsilon)
	}
	return nil
}

// privateTasks makes a node's task of a query on its vectors.
func privateTasks[S privacy.Stage](epsilon float64, queries func(vec.Blocks) privacy.Query[S]) newTask {
	return func(data vec.Blocks, ledger privacy.Ledger) gossip.Codec {
		return privacy.NewTask(queries(data), epsilon, ledger)
	}
}

// newTask makes a node's task. Only a private one uses the ledger.
type newTask func(vec.Blocks, privacy.Ledger) gossip.Codec

// exactTasks have no use for a ledger.
func exactTasks(tasks func(vec.Blocks) gossip.Codec) newTask {
	return func(data vec.Blocks, _ privacy.Ledger) gossip.Codec { return tasks(data) }
}

// simulated gives each holder of the data its task, with noise of its own.
func (s Simulation) simulated(tasks newTask, data *Data, seed uint64) func(holder int) gossip.Codec {
	return func(holder int) gossip.Codec {
		ledger := privacy.Seeded(seed, holder+1)
		if holder < len(data.ledgers) {
			ledger = data.ledgers[holder]
		}
		return tasks(heldBy(s, data.Shards, holder), ledger)
	}
}

// privateOutcome gives the last stage of a private run on so many nodes, and notes in training what it spent.
func privateOutcome[S privacy.Stage](final gossip.State, nodes int, training *model.Training) (S, error) {
	stage, account, err := privacy.Outcome[S](final)
	training.Epsilon, training.Delta = account.Epsilon(), privacy.Delta
	training.LeftOut = max(training.LeftOut, min(1, float64(account.Abstained)/float64(nodes)))
	return stage, err
}
