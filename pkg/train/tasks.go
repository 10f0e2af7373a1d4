package train

import (
	"fmt"
	"slices"

	"gossipdex/internal/random"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/model"
)

// TaskProtocols lists the protocols by which an Encoder and a Projection can be learnt.
var TaskProtocols = []*Protocol{Lean, Central}

// maxHeldBytes bounds the reports of all nodes together, as the simulator holds them at once.
const maxHeldBytes = 1 << 32

// job is a task for each node, and roughly what it takes.
type job struct {
	newTask             func(holder int) gossip.Codec
	rounds, reportBytes int
	seed                uint64
}

// runTask returns the final state that all live nodes hold, and what it cost.
func (s Simulation) runTask(data *Data, j job) (gossip.State, model.Training, error) {
	return s.watchTask(data, j, func(int, gossip.State, model.Training) {})
}

// watchTask is runTask, and tells of each state that a node takes up, with the cost so far.
func (s Simulation) watchTask(data *Data, j job, watch func(node int, s gossip.State, cost model.Training)) (gossip.State, model.Training, error) {
	holders := s.holders(data)
	switch {
	case !slices.Contains(TaskProtocols, s.Protocol):
		return nil, model.Training{}, fmt.Errorf("protocol %q is none of %v", s.Protocol, TaskProtocols)
	case holders*j.reportBytes > maxHeldBytes:
		return nil, model.Training{}, data.Table.Errorf("nodes × bytes of a report is %d × %d, past the limit of %d", holders, j.reportBytes, maxHeldBytes)
	case s.Protocol == Central:
		return gossip.RunAlone(j.newTask(0), func(steps int, state gossip.State) {
			watch(0, state, model.Training{})
			if s.Progress != nil {
				s.Progress(steps)
			}
		}), model.Training{}, nil
	}

	r := s.newRun(data, Lean.Ticks(j.rounds, 0, holders), j.seed)
	nodes, live, training := simulate(r, func(i int) *gossip.ElectedTree {
		adopted := func(state gossip.State) {
			r.reach(i, r.reached[i]+1)
			watch(i, state, r.costOf(r.Traffic()))
		}
		task := j.newTask(i)
		c := gossip.Config{ID: uint32(i + 1), Port: r.portFor(i, task), Task: task, Adopted: adopted}
		return gossip.NewElectedTree(c, holders, random.New(j.seed, "tickets", i))
	})
	if r.refusal != nil {
		return nil, model.Training{}, r.refusal
	}
	first, leftOut := nodes[live[0]], 0
	for _, i := range live {
		if !nodes[i].State().Final() || !nodes[i].SharesDecision(first) {
			return nil, model.Training{}, data.Table.Errorf("the nodes did not end with one model, as the network kept some of them apart")
		}
		if _, isCounted := nodes[i].Counted(); !isCounted {
			leftOut++
		}
	}
	training.LeftOut = float64(leftOut) / float64(len(live))
	return first.State(), training, nil
}
