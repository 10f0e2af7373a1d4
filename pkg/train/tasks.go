package train

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gossipdex/internal/random"
	"gossipdex/internal/sim"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// TaskProtocols lists the protocols that can carry out any gossip.Task.
var TaskProtocols = []Protocol{Lean, Central}

// maxHeldBytes bounds the reports of all nodes together, as the simulator holds them at once.
const maxHeldBytes = 1 << 32

// Run says where a gossip.Task is carried out.
type Run struct {
	Protocol Protocol
	Network  sim.Conditions
	Seed     uint64
	// Progress, if not nil, is told each time that the first node ends a round.
	Progress func(rounds int)
}

// DefaultRun is Lean on a network without faults.
func DefaultRun() Run {
	o := DefaultOptions()
	return Run{Protocol: o.Protocol, Network: o.Network, Seed: o.Seed}
}

// holders is how many places the vectors are in.
func (r Run) holders(data *Data) int {
	if r.Protocol == Central {
		return 1
	}
	return len(data.Nodes)
}

// job is a task for each node, and roughly what it takes.
type job struct {
	newTask             func(vec.Blocks) gossip.Codec
	rounds, reportBytes int
}

// carryOut returns the final state that all live nodes hold, and what it cost.
func (r Run) carryOut(data *Data, j job) (gossip.State, model.Training, error) {
	switch holders := r.holders(data); {
	case !slices.Contains(TaskProtocols, r.Protocol):
		return nil, model.Training{}, fmt.Errorf("protocol %q is none of %v", r.Protocol, TaskProtocols)
	case holders*j.reportBytes > maxHeldBytes:
		return nil, model.Training{}, data.Table.Errorf("nodes × bytes of a report is %d × %d, past the limit of %d", holders, j.reportBytes, maxHeldBytes)
	case r.Protocol == Lean:
		return r.simulate(data, j)
	}
	task := j.newTask(data.all())
	state := task.Start()
	for rounds := 1; !state.Final(); rounds++ {
		state = task.Decide(state, []gossip.Report{task.Measure(state)})
		r.tell(rounds)
	}
	return state, model.Training{}, nil
}

func (r Run) tell(rounds int) {
	if r.Progress != nil {
		r.Progress(rounds)
	}
}

func (r Run) simulate(data *Data, j job) (gossip.State, model.Training, error) {
	size, furthest, ticks := len(data.Nodes), 0, 0.0
	network := sim.New(size, r.Network, float64(j.rounds)*gossip.RoundTicks(size), r.Seed)
	lotteries, nodes := make([]*gossip.Lottery, size), make([]gossip.Node, size)
	for i := range nodes {
		rounds := 0
		lotteries[i] = gossip.NewLottery(gossip.Member{Port: network.Port(i), Task: j.newTask(data.Shards[i]), Adopted: func(gossip.State) {
			if rounds, ticks = rounds+1, network.Now(); rounds > furthest {
				furthest = rounds
				r.tell(rounds)
			}
		}}, size, random.New(r.Seed, "tickets", i))
		nodes[i] = lotteries[i]
	}
	run := network.Run(nodes)
	var holder *gossip.Lottery // one node always survives
	for i, node := range lotteries {
		if run.Crashed[i] {
			continue
		}
		if holder = cmp.Or(holder, node); !node.State().Final() || !node.SharesDecision(holder) {
			return nil, model.Training{}, data.Table.Errorf("the nodes did not end with one model, as the network kept some of them apart")
		}
	}
	t, witnesses := costs(data, run), 0
	for _, node := range lotteries {
		witnesses += node.Witnesses(holder)
	}
	t.Ticks, t.LeftOut = ticks, max(0, 1-float64(witnesses)/float64(size-len(t.Crashed)))
	return holder.State(), t, nil
}

// stage describes the run, with the task's own settings.
func (r Run) stage(data *Data, settings map[string]any) table.Stage {
	maps.Copy(settings, map[string]any{"protocol": r.Protocol, "nodes": len(data.Nodes), "seed": r.Seed})
	if r.Protocol != Central {
		maps.Copy(settings, r.Network.Settings())
	}
	return table.Stage{Command: "gossiptrain", Settings: settings}
}
