// Package train learns one model from vectors that are spread over a network: a Codebook, an Encoder's
// statistics or a Projection. It takes tables and gives models.
//
// The algorithms are in distributed, signature and pca. This package runs one node of them for each
// shard of the Data on a simulated network, or hands a real peer its Part. On one machine,
// kmeans.Cluster and pca.Fit are simpler.
package train

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gossipdex/internal/sim"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans/distributed"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

// Protocol is a way for nodes to learn together.
type Protocol = distributed.Protocol

// The protocols. All but Paper serve for every kind of model.
var (
	Lean  = distributed.Lean
	Paper = distributed.Paper
	// Central is the reference, which gathers all the vectors in one place.
	Central = &Protocol{Name: "central"}
)

// Conditions are the graph and the faults of a simulated network: Graph and Degree; the shares Loss,
// Duplicate, Crash, Late, Slow and Partition; Delay, Slowness and PartitionTicks; Connections and Encoded.
// Each is explained under the flag of gossiptrain that sets it, in docs/commands.md.
type Conditions = sim.Conditions

// Simulation says where a model is learnt.
type Simulation struct {
	Protocol *Protocol
	Network  Conditions
	// Epsilon is the privacy budget of one vector, at privacy.Delta. With 0 or +Inf, no noise is added.
	Epsilon float64
	// Progress, if not nil, is told each time that the first node ends an iteration.
	Progress func(iteration int)
}

// DefaultSimulation is Lean on a network without faults.
func DefaultSimulation() Simulation {
	return Simulation{Protocol: Lean, Epsilon: math.Inf(1), Network: Conditions{Graph: sim.Complete, Degree: 6, Slowness: 10, PartitionTicks: 300}}
}

// holders is how many places the vectors are in.
func (s Simulation) holders(data *Data) int {
	if s.Protocol == Central {
		return 1
	}
	return len(data.Nodes)
}

// heldBy is what one of those places has of the nodes' shards.
func heldBy[S ~[]E, E any](s Simulation, shards []S, holder int) S {
	if s.Protocol == Central {
		return slices.Concat(shards...)
	}
	return shards[holder]
}

// stage describes the run, beside the model's own settings.
func (s Simulation) stage(data *Data, settings map[string]any) table.Stage {
	settings["protocol"] = s.Protocol.Name
	settings["nodes"] = len(data.Nodes)
	if s.IsPrivate() {
		settings["epsilon"] = s.Epsilon
	}
	if s.Protocol != Central {
		maps.Copy(settings, s.Network.Settings())
	}
	return table.Stage{Command: "gossiptrain", Settings: settings}
}

// run is a simulated network, watched from outside as no node can.
type run struct {
	*sim.Network
	data      *Data
	isEncoded bool
	progress  func(iteration int)
	// reached is each node's latest iteration, and furthest the greatest so far.
	reached  []int
	furthest int
	// ticks is when a node last ended one.
	ticks float64
	// refusal is why a node first took another's message for unsound.
	refusal error
}

// newRun lays out a network whose faults strike within the first horizon ticks.
func (s Simulation) newRun(data *Data, horizon float64, seed uint64) *run {
	nodes := len(data.Nodes)
	return &run{Network: sim.New(nodes, s.Network, horizon, seed), data: data, isEncoded: s.Network.Encoded, progress: s.Progress, reached: make([]int, nodes)}
}

// portFor is that of a node that carries out a task on a gossip.ElectedTree.
func (r *run) portFor(node int, task gossip.Codec) gossip.Port {
	if !r.isEncoded {
		return r.Port(node)
	}
	return gossip.Encoded{Port: r.Port(node), Codec: task, Refuse: func(err error) {
		r.refusal = cmp.Or(r.refusal, fmt.Errorf("a real peer would refuse a message of node %d: %w", r.data.Nodes[node], err))
	}}
}

// reach notes that a node has ended an iteration.
func (r *run) reach(node, iteration int) {
	r.reached[node] = iteration
	r.ticks = r.Now()
	if iteration > r.furthest && r.progress != nil {
		r.progress(iteration)
	}
	r.furthest = max(r.furthest, iteration)
}

// simulate runs a node for each shard. It returns them all, the places of those that lived to the
// end, of which there is at least one, and what the run cost.
func simulate[N gossip.Node](r *run, newNode func(i int) N) (nodes []N, live []int, t model.Training) {
	var driven []gossip.Node
	for i := range r.reached {
		nodes = append(nodes, newNode(i))
		driven = append(driven, nodes[i])
	}
	outcome := r.Run(driven)
	t = r.costOf(outcome.Traffic)
	t.BusiestNodeBytes, t.Ticks = int(outcome.Busiest), r.ticks
	for i, crashed := range outcome.Crashed {
		if crashed {
			t.Crashed = append(t.Crashed, r.data.Nodes[i])
		} else {
			live = append(live, i)
			t.Iterations = max(t.Iterations, r.reached[i])
		}
	}
	return nodes, live, t
}

func (r *run) costOf(traffic sim.Traffic) model.Training {
	nodes := float64(len(r.reached))
	return model.Training{MessagesPerNode: float64(traffic.Messages) / nodes, BytesPerNode: float64(traffic.Bytes) / nodes}
}
